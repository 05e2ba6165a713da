// Walking at eye height: the keys move, dragging looks around.
import { Euler, Raycaster, Vector3 } from 'three';
import type { Stage } from './stage';

const EYE_HEIGHT = 1.7;
const STEP_HEIGHT = 1;
const METRES_A_SECOND = 6;
const KEYS: Record<string, [right: number, back: number] | undefined> = {
  KeyW: [0, -1],
  ArrowUp: [0, -1],
  KeyS: [0, 1],
  ArrowDown: [0, 1],
  KeyA: [-1, 0],
  ArrowLeft: [-1, 0],
  KeyD: [1, 0],
  ArrowRight: [1, 0],
};

/** The heights of the surfaces under a point, highest first. */
function surfacesUnder(stage: Stage, from: Vector3): number[] {
  return stage.hits(new Raycaster(from, new Vector3(0, -1, 0))).map(({ point }) => point.y);
}

/** The lowest of some spots around what the camera looks at: a street, rather than a roof. */
function openGround(stage: Stage): Vector3 {
  const spots = Array.from({ length: 24 }, (_, i) => {
    const spot = new Vector3().setFromCylindricalCoords(i * 1.5, i * 2.4, 10000).add(stage.orbit.target);
    return spot.setY(surfacesUnder(stage, spot)[0] ?? stage.ground.position.y);
  });
  return spots.reduce((best, spot) => (spot.y < best.y - STEP_HEIGHT ? spot : best));
}

/** Walks until the signal aborts, then gives the orbit back as it was. */
export function walk(stage: Stage, signal: AbortSignal): void {
  const { camera, canvas, orbit } = stage;
  const before = [camera.position.clone(), orbit.target.clone()] as const;
  const gaze = new Euler(0.1, new Euler().setFromQuaternion(camera.quaternion, 'YXZ').y, 0, 'YXZ');
  const held = new Set<string>();
  let [last, running] = [0, false];

  function look(): void {
    camera.quaternion.setFromEuler(gaze);
    orbit.target.copy(camera.position).addScaledVector(camera.getWorldDirection(new Vector3()), 40);
    stage.redraw();
  }

  function stride(now: number): void {
    const way = new Vector3();
    for (const [right = 0, back = 0] of [...held].map((code) => KEYS[code] ?? []))
      way.add({ x: right, y: 0, z: back });
    const metres = Math.min(Math.max(now - last, 0) / 1000, 0.2) * METRES_A_SECOND * (running ? 4 : 1);
    camera.position.add(way.setLength(metres).applyAxisAngle(camera.up, gaze.y));
    const knee = camera.position.clone().setY(camera.position.y - EYE_HEIGHT + STEP_HEIGHT + metres);
    camera.position.y = (surfacesUnder(stage, knee)[0] ?? camera.position.y - EYE_HEIGHT) + EYE_HEIGHT;
    look();
    last = held.size && !signal.aborted ? now : 0;
    if (last) requestAnimationFrame(stride);
  }

  function key(event: KeyboardEvent): void {
    running = event.shiftKey;
    if (!KEYS[event.code] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.type === 'keyup') held.delete(event.code);
    else held.add(event.code);
    if (held.size && !last) stride((last = performance.now()));
  }

  function turn({ buttons, movementX, movementY }: PointerEvent): void {
    if (!buttons) return;
    gaze.y += movementX / 400;
    gaze.x = Math.max(-1.4, Math.min(1.4, gaze.x + movementY / 400));
    look();
  }

  canvas.addEventListener('keydown', key, { signal });
  canvas.addEventListener('keyup', key, { signal });
  canvas.addEventListener('blur', () => held.clear(), { signal });
  canvas.addEventListener('pointermove', turn, { signal });
  signal.addEventListener('abort', () => {
    held.clear();
    camera.position.copy(before[0]);
    orbit.target.copy(before[1]);
    orbit.enabled = true;
    orbit.update();
    stage.redraw();
  });
  orbit.enabled = false;
  camera.position.copy(openGround(stage)).y += EYE_HEIGHT;
  look();
  canvas.focus();
}
