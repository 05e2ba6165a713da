// A brush for terrain: its controls, and the strokes that the pointer makes with it.
import * as three from 'three';
import { act, field, fill, h, slider, toggle } from '../dom';
import type { Viewer } from './viewer';

export interface Brush {
  tool: string;
  radius: number;
  strength: number;
}

/** Shows the brush under the pointer, and hands over each finished stroke. */
export function paint(
  viewer: Viewer,
  brush: Brush,
  signal: AbortSignal,
  finished: (stroke: three.Vector3[]) => unknown,
): void {
  const { stage } = viewer;
  const look = { color: '#ff5a1f', transparent: true, opacity: 0.3, depthTest: false };
  const disc = (at: three.Vector3) => {
    const mesh = new three.Mesh(
      new three.CircleGeometry(brush.radius, 40).rotateX(-Math.PI / 2),
      new three.MeshBasicMaterial(look),
    );
    mesh.position.copy(at);
    stage.marks.add(mesh);
    return mesh;
  };
  let cursor: three.Object3D | undefined;
  let stroke: three.Vector3[] = [];
  const move = (event: PointerEvent) => {
    const at =
      brush.tool && stage.orbit.enabled && event.type !== 'pointerleave' && stage.hitUnder(event)?.point;
    if (cursor) stage.discard(cursor);
    cursor = at ? disc(at) : undefined;
    if (at && event.buttons === 1 && (stroke.at(-1)?.distanceTo(at) ?? Infinity) > brush.radius / 3) {
      stroke.push(at);
      cursor = undefined; // it stays, as the stroke's trail
    }
    stage.redraw();
  };
  const lift = () => {
    const points = stroke;
    stroke = [];
    if (points.length) act(() => finished(points));
  };
  for (const type of ['pointerdown', 'pointermove', 'pointerleave'] as const)
    stage.canvas.addEventListener(type, move, { signal });
  addEventListener('pointerup', lift, { signal });
}

export function brushBar(viewer: Viewer, brush: Brush, width: number, undo: HTMLElement): HTMLElement {
  const choose = (tool: string) => {
    brush.tool = tool;
    tools.forEach((each) => (each.ariaPressed = String(each.textContent.toLowerCase() === tool)));
    viewer.stage.orbit.mouseButtons = {
      LEFT: tool ? null : three.MOUSE.ROTATE,
      MIDDLE: three.MOUSE.PAN,
      RIGHT: tool ? three.MOUSE.ROTATE : three.MOUSE.PAN,
    };
    fill(tip, tool ? 'Drag to paint; the right button orbits' : 'Choose a brush');
  };
  const tools = ['Raise', 'Lower', 'Smooth'].map((label) =>
    toggle(label, false, (on) => choose(on ? label.toLowerCase() : '')),
  );
  const tip = h('small', {}, 'Choose a brush');
  const measure = (
    label: string,
    key: 'radius' | 'strength',
    range: [number, number, number],
    unit: string,
  ) => {
    const output = h('output', {}, `${brush[key]}${unit}`);
    return [
      field(
        label,
        slider(range, brush[key], (value) => fill(output, `${(brush[key] = value)}${unit}`)),
      ),
      output,
    ];
  };
  const radius = measure('Radius', 'radius', [Math.ceil(width / 100), Math.ceil(width / 4), 1], ' m');
  return h('div', 'bar', ...tools, ...radius, ...measure('Strength', 'strength', [1, 50, 1], ''), undo, tip);
}
