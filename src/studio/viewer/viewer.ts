// A city on the stage, with its controls: layers, iterations, sun, and picking.
import * as three from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { act, button, field, fill, h, slider, toggle } from '../dom';
import { isDraftName, type Extent, type Placement, type Point3 } from '../rows';
import { castShadows, Stage } from './stage';
import { walk } from './walk';

const HIGHLIGHT = '#00b3ff'; // no roof is this colour

export interface Hit {
  at: Point3;
  layer: string;
  model: boolean;
}

export async function readGlb(glb: Blob): Promise<three.Object3D> {
  const { scene } = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(await glb.arrayBuffer(), '');
  castShadows(scene);
  return scene;
}

export class Viewer {
  readonly stage = Stage.take();
  readonly status = h('div', { className: 'chip status', role: 'status' });
  /** Over the right of the view. */
  readonly card = h('section', { className: 'card', ariaLabel: 'Picked face', hidden: true });
  readonly element: HTMLElement;
  onPick?: (hit: Hit | undefined) => unknown;

  private readonly layerList = h('div', 'chip layers');
  private readonly iterations = h('div', 'chip');
  private readonly hint = h('div', 'chip');
  private readonly hidden = new Set<string>();
  private readonly walkButton = toggle('Walk', false, (on) => this.setWalking(on));
  private layers = new Map<string, three.Object3D>();
  private placement: Placement = { extent: null, origin: [0, 0, 0] };
  private ground?: { mesh: three.Mesh; at: Point3 };
  private walking?: AbortController;

  constructor(signal: AbortSignal) {
    const { stage } = this;
    const change = (settings: Partial<Stage>) => {
      Object.assign(stage, settings).redraw();
    };
    const shadows = (on: boolean) => {
      stage.sun.castShadow = on;
      stage.redraw();
    };
    const tools = h(
      'div',
      'chip tools',
      button('Fit', () => this.fit(), '', 'Show everything'),
      this.walkButton,
      toggle('Wireframe', false, (wireframe) => change({ wireframe })),
      toggle('Shadows', stage.sun.castShadow, shadows),
      field(
        'Sun',
        slider([6, 18, 0.25], stage.hour, (hour) => change({ hour })),
      ),
    );
    const top = h('div', 'corner top', tools, this.layerList, this.hint);
    this.element = h(
      'div',
      'viewer',
      stage.canvas,
      top,
      h('div', 'corner bottom', this.iterations, this.status),
      this.card,
    );

    let pressed: PointerEvent | undefined;
    const click = (event: MouseEvent) => {
      if (pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 4)
        act(() => this.onPick?.(this.hit(event)));
    };
    const escape = ({ key }: KeyboardEvent) => {
      if (key === 'Escape') this.setWalking(false);
    };
    stage.canvas.addEventListener('pointerdown', (event) => (pressed = event), { signal });
    stage.canvas.addEventListener('click', click, { signal });
    stage.canvas.addEventListener('keydown', escape, { signal });
    signal.addEventListener('abort', () => this.walking?.abort());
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

  /** Replaces the city. The camera stays where it is in the world, unless that is far from the new one. */
  show(placement: Placement, layers: Map<string, three.Object3D>): void {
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
    if (first) requestAnimationFrame(() => this.fit());
    else if (box.distanceToPoint(stage.orbit.target) > box.getSize(new three.Vector3()).length()) this.fit();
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
      return h('label', {}, box, isDraftName(name) ? 'this layer' : name);
    });
    fill(this.layerList, ...(all.length > 1 || this.hidden.size ? boxes : []));
  }

  /** Shows a mesh under the city, with its origin `at` a place in the world, or takes it away. */
  setGround(mesh?: three.Mesh, at: Point3 = [0, 0, 0]): void {
    if (this.ground) this.stage.discard(this.ground.mesh);
    this.ground = mesh && { mesh, at };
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
    const outline = new three.Box3Helper(box, HIGHLIGHT);
    Object.assign(outline.material, { depthTest: false, transparent: true });
    this.setWalking(false);
    this.mark();
    this.stage.marks.add(outline);
    this.stage.frame(box, true);
  }

  /** Highlights a polygon, or nothing. */
  mark(rings: Point3[][] = []): void {
    this.stage.discard(...this.stage.marks.children);
    const loops = rings.map((ring) => ring.slice(1).map((point) => this.toScene(point)));
    const [outer] = loops;
    if (!outer) return;
    const normal = outer.reduce(
      (sum, point, i) => sum.add(point.clone().cross(outer.at(i - 1) ?? point)),
      new three.Vector3(),
    );
    const flatten = new three.Quaternion().setFromUnitVectors(normal.normalize(), new three.Vector3(0, 0, 1));
    const [contour = [], ...holes] = loops.map((loop) =>
      loop.map((point) => new three.Vector2().copy(point.clone().applyQuaternion(flatten))),
    );
    const look = { color: HIGHLIGHT, depthTest: false, transparent: true };
    const face = new three.BufferGeometry().setFromPoints(loops.flat());
    face.setIndex(three.ShapeUtils.triangulateShape(contour, holes).flat());
    this.stage.marks.add(
      new three.Mesh(face, new three.MeshBasicMaterial({ ...look, opacity: 0.6, side: three.DoubleSide })),
      ...loops.map(
        (loop) =>
          new three.LineLoop(
            new three.BufferGeometry().setFromPoints(loop),
            new three.LineBasicMaterial(look),
          ),
      ),
    );
  }

  /** `change` gets undefined for the last iteration. Without it the slider is off, and says why. */
  setIterations(last: number, change?: (iteration: number | undefined) => unknown): void {
    const label = h('output', {}, `${last} of ${last}`);
    const bar = slider([1, last, 1], last, (iteration) => fill(label, `${iteration} of ${last}`));
    bar.onchange = () => act(() => change?.(bar.valueAsNumber < last ? bar.valueAsNumber : undefined));
    bar.disabled = !change;
    this.iterations.title = change ? '' : 'Generate with “Keep every iteration” to step through them.';
    fill(this.iterations, ...(last > 1 ? [field('Iteration', bar), label] : []));
  }
}
