// A city on the stage, with its controls: layers, iterations, sun, and picking.
import * as three from 'three';
import { act, button, field, fill, h, slider, toggle, type Child } from '../dom';
import type { Box, Extent, Placement, Point3 } from '../rows';
import { boxMark, faceMark, pointMark } from './marks';
import { Stage } from './stage';
import { SunControls } from './sun';
import { walk } from './walk';

/** Where the camera and its target were, for a view that is to start there. */
let handedOver: Point3[] | undefined;

export interface Hit {
  at: Point3;
  layer: string;
  model: boolean;
}

export interface Spot {
  at: Point3;
  normal: Point3;
}

export class Viewer {
  readonly stage = Stage.take();
  readonly sun: SunControls;
  /** Across the view, for what divides two cities. */
  readonly divider = h('div', 'divider');
  /** Over the right of the view. */
  readonly card = h('section', { className: 'card', ariaLabel: 'Picked face', hidden: true });
  readonly element: HTMLElement;
  onPick?: (hit: Hit | undefined) => unknown;

  private readonly status = h('div', { className: 'chip status', role: 'status' });
  private readonly key = h('div');
  private readonly layerList = h('div', 'chip layers');
  private readonly iterations = h('div', 'chip');
  private readonly hint = h('div', 'chip');
  private readonly hidden = new Set<string>();
  private readonly walkButton = toggle('Walk', false, (on) => this.setWalking(on));
  private layers = new Map<string, three.Object3D>();
  private placement: Placement = { extent: null, origin: [0, 0, 0] };
  private ground?: { mesh: three.Mesh; at: Point3 };
  private walking?: AbortController;
  private asking?: (spot?: Spot) => void;

  constructor(signal: AbortSignal) {
    const { stage } = this;
    const wires = (on: boolean) => {
      stage.wireframe = on;
      stage.redraw();
    };
    const shadows = (on: boolean) => {
      localStorage.setItem('shadows', String((stage.sun.castShadow = on)));
      stage.redraw();
    };
    stage.sun.castShadow = localStorage.getItem('shadows') !== 'false';
    this.sun = new SunControls(stage, signal);
    const tools = h(
      'div',
      'chip tools',
      button('Fit', () => this.fit(), '', 'Show everything'),
      this.walkButton,
      toggle('Wireframe', false, wires),
      toggle('Shadows', stage.sun.castShadow, shadows),
    );
    const top = h('div', 'corner top', h('div', 'row', tools, this.sun.element), this.layerList, this.hint);
    const bottom = h(
      'div',
      'corner bottom',
      this.key,
      this.divider,
      h('div', 'row', this.iterations, this.status),
    );
    this.element = h('div', 'viewer', stage.canvas, top, bottom, this.card);

    let pressed: PointerEvent | undefined;
    const click = (event: MouseEvent) => {
      if (!pressed || Math.hypot(event.x - pressed.x, event.y - pressed.y) >= 4) return;
      if (this.asking) this.asking(this.spot(event));
      else act(() => this.onPick?.(this.hit(event)));
    };
    const escape = ({ key }: KeyboardEvent) => {
      if (key !== 'Escape') return;
      this.asking?.();
      this.setWalking(false);
    };
    stage.canvas.addEventListener('pointerdown', (event) => (pressed = event), { signal });
    stage.canvas.addEventListener('click', click, { signal });
    stage.canvas.addEventListener('keydown', escape, { signal });
    signal.addEventListener('abort', () => this.walking?.abort());
  }

  /** The line at the foot of the view. */
  tell(text: string, failure = false, more?: Child): void {
    this.status.classList.toggle('failed', failure);
    fill(this.status, text, more);
  }

  /** Resolves to where the next click lands, if on anything. */
  async askPoint(hint: string): Promise<Spot | undefined> {
    this.asking?.();
    fill(this.hint, hint);
    this.stage.canvas.focus();
    const spot = await new Promise<Spot | undefined>((resolve) => (this.asking = resolve));
    this.asking = undefined;
    fill(this.hint);
    return spot;
  }

  private spot(event: MouseEvent): Spot | undefined {
    const found = this.stage.hitUnder(event, true);
    if (!found?.face) return undefined;
    const { x, y, z } = found.face.normal.clone().transformDirection(found.object.matrixWorld);
    return { at: this.toWorld(found.point), normal: [x, -z, y] };
  }

  private setWalking(on: boolean): void {
    this.walking?.abort();
    this.walking = on ? new AbortController() : undefined;
    this.walkButton.ariaPressed = String(on);
    fill(this.hint, on && 'W A S D to walk, Shift to run, drag to look, Esc to stop');
    if (this.walking) walk(this.stage, this.walking.signal);
  }

  toScene([x, y, z]: Point3): three.Vector3 {
    const [east, north, up] = this.placement.origin;
    return new three.Vector3(x - east, z - up, north - y);
  }

  toWorld({ x, y, z }: three.Vector3): Point3 {
    const [east, north, up] = this.placement.origin;
    return [east + x, north - z, up + y];
  }

  private box([west, south, low, east, north, high]: Extent): three.Box3 {
    return new three.Box3().setFromPoints([
      this.toScene([west, south, low]),
      this.toScene([east, north, high]),
    ]);
  }

  private hit(event: MouseEvent): Hit | undefined {
    const found = this.stage.hitUnder(event);
    for (const [layer, root] of this.layers)
      if (found && root.getObjectById(found.object.id))
        return { at: this.toWorld(found.point), layer, model: found.instanceId !== undefined };
    return undefined;
  }

  /**
   * Replaces the city. The camera stays where it is in the world, unless that is far from the new one.
   * With null for its `srid`, it does not tell where the sun is.
   */
  show(placement: Placement, layers: Map<string, three.Object3D>, srid: number | null = 0): void {
    const { stage } = this;
    const [first, earlier] = [!this.placement.extent, this.toWorld(new three.Vector3())];
    stage.discard(...this.layers.values());
    this.layers = layers;
    this.mark();
    for (const root of layers.values()) stage.content.add(root);
    this.listLayers();
    if (!placement.extent) return;

    this.placement = placement;
    const [shift, box] = [this.toScene(earlier), this.box(placement.extent)];
    stage.camera.position.add(shift);
    stage.orbit.target.add(shift);
    this.placeGround();
    if (srid !== null) this.sun.locate(srid, [placement.origin[0], placement.origin[1]]);
    const start = () => this.fit(placement.focus ?? placement.extent);
    const [eye, target] = handedOver?.map((point) => this.toScene(point)) ?? [];
    handedOver = undefined;
    if (eye && target) {
      stage.camera.position.copy(eye);
      stage.orbit.target.copy(target);
    } else if (first) requestAnimationFrame(start);
    else if (box.distanceToPoint(stage.orbit.target) > box.getSize(new three.Vector3()).length()) start();
  }

  /** The next view starts with this one's camera. */
  handOver(): void {
    this.setWalking(false);
    handedOver = [this.stage.camera.position, this.stage.orbit.target].map((point) => this.toWorld(point));
  }

  /** Shows another city right of the divide, until the signal aborts. */
  showBeside(layers: Iterable<three.Object3D>, origin: Point3, signal: AbortSignal): void {
    const { rival } = this.stage;
    rival.position.copy(this.toScene(origin));
    for (const root of layers) rival.add(root);
    rival.updateMatrixWorld(true);
    signal.addEventListener('abort', () => this.stage.discard(...rival.children));
  }

  /** What the colours mean, and the point that they are about. */
  showKey(legend: Child, point?: Point3): void {
    fill(this.key, legend);
    this.stage.even = true;
    if (point) this.stage.fixtures.add(pointMark(this.toScene(point)));
  }

  private listLayers(): void {
    const all = [...this.layers].sort(([a], [b]) => a.localeCompare(b));
    if (this.ground) all.push(['(the ground)', this.ground.mesh]);
    const boxes = all.map(([name, root]) => {
      const box = h('input', { type: 'checkbox', checked: (root.visible = !this.hidden.has(name)) });
      box.onchange = () => {
        this.hidden[(root.visible = box.checked) ? 'delete' : 'add'](name);
        this.stage.redraw();
      };
      return h('label', {}, box, name);
    });
    fill(this.layerList, ...(all.length > 1 || this.hidden.size ? boxes : []));
  }

  /** Shows a mesh under the city, with its origin `at` a place in the world, or takes it away. */
  setGround(mesh?: three.Mesh, at: Point3 = [0, 0, 0]): void {
    if (this.ground) this.stage.discard(this.ground.mesh);
    this.ground = mesh && { mesh, at };
    this.stage.shared = mesh;
    if (mesh) this.stage.content.add(mesh);
    this.listLayers();
    this.placeGround();
  }

  private placeGround(): void {
    const { ground, stage } = this;
    ground?.mesh.position.copy(this.toScene(ground.at));
    const lowest = ground ? new three.Box3().setFromObject(ground.mesh).min.y : Infinity;
    stage.ground.position.y = Math.min(lowest, this.placement.extent?.[2] ?? 0);
    stage.redraw();
  }

  fit(extent = this.placement.extent): void {
    this.setWalking(false);
    if (extent) this.stage.frame(this.box(extent));
  }

  flyTo(extent: Extent): void {
    const box = this.box(extent).expandByScalar(0.5);
    this.setWalking(false);
    this.mark();
    this.stage.marks.add(boxMark(box));
    this.stage.frame(box, true);
  }

  /** Flies to a place on the plan, at the height of what is there. */
  flyOver([west, south, east, north]: Box): void {
    const above = this.toScene([(west + east) / 2, (south + north) / 2, 10000]);
    const height =
      this.stage.hits(new three.Raycaster(above, new three.Vector3(0, -1, 0)))[0]?.point.y ??
      this.stage.ground.position.y;
    this.flyTo([west, south, height, east, north, height]);
  }

  /** Highlights a polygon, or nothing. */
  mark(rings: Point3[][] = []): void {
    this.stage.discard(...this.stage.marks.children);
    if (rings.length)
      this.stage.marks.add(faceMark(rings.map((ring) => ring.slice(1).map((point) => this.toScene(point)))));
  }

  /** `change` gets undefined for the last iteration. Without it the slider is off, and says why. */
  setIterations(last: number, change?: (iteration: number | undefined) => unknown, now = last): void {
    const label = h('output', {}, `${now} of ${last}`);
    const bar = slider([1, last, 1], now, (iteration) => fill(label, `${iteration} of ${last}`));
    bar.onchange = () => act(() => change?.(bar.valueAsNumber < last ? bar.valueAsNumber : undefined));
    bar.disabled = !change;
    this.iterations.title = change ? '' : 'Generate with “Keep every iteration” to step through them.';
    fill(this.iterations, ...(last > 1 ? [field('Iteration', bar), label] : []));
  }
}
