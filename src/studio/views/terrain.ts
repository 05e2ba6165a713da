// Terrain: generating it, and shaping it with a brush.
import * as three from 'three';
import {
  act,
  button,
  count,
  dialog,
  field,
  fill,
  h,
  heading,
  nameInput,
  numberInput,
  select,
  slider,
  toggle,
} from '../dom';
import { describe, unitSizes } from '../plan';
import type { Project, View } from '../project';
import { boxText, type Box, type Extent, type Point, type Source } from '../rows';
import { row } from '../transport';
import { reliefMesh, type Heights } from '../viewer/relief';
import { Viewer } from '../viewer/viewer';
import { dropSourceButton, openCustomSource, requireSource } from './source';

export async function createTerrain(project: Project): Promise<void> {
  const name = nameInput('terrain');
  const under = select(
    [...project.sourceChoices(), ['', 'A square kilometre, with no CRS']],
    project.sourceChoices()[0]?.[0],
  );
  const method = select([
    ['simplex', 'Simplex noise'],
    ['perlin', 'Perlin noise'],
    ['diamond-square', 'Diamond-square'],
  ]);
  const positive = { min: '0.1', step: 'any' };
  const [cell, relief, size, seed] = [
    numberInput(10, positive),
    numberInput(60, positive),
    numberInput(600, positive),
    numberInput(0),
  ];
  const extent = async (signal: AbortSignal) => {
    const source = project.source(under.value);
    const about = source && (await describe(source, signal));
    if (!about?.extent) return boxText(0, [0, 0, 1000, 1000]);
    const [west, south, east, north] = about.extent;
    const [dx, dy] = unitSizes(about.degrees, south).map((metres) => 100 / metres) as Point;
    return boxText(about.srid, [west - dx, south - dy, east + dx, north + dy] satisfies Box);
  };
  const submit = async (signal: AbortSignal) => {
    const numbers = { cell_size: cell.value, relief: relief.value, size: size.value, seed: seed.value };
    await project.call(
      'pg3d_create_terrain',
      { name: name.value, extent: await extent(signal), method: method.value, ...numbers },
      signal,
    );
  };
  const body = [
    h(
      'div',
      'pairs',
      field('Name', name),
      field('Under', under),
      field('Method', method),
      field('Seed', seed),
    ),
    h(
      'div',
      'pairs',
      field('Relief (m)', relief),
      field('Width of hills (m)', size),
      field('Cell (m)', cell),
    ),
  ];
  if (await dialog({ title: 'New terrain', body, confirm: 'Generate', submit }))
    await openCustomSource(project, name.value);
}

/** A raster about its upper left corner. */
class Relief {
  readonly mesh: three.Mesh;
  readonly extent: Extent;

  constructor(private readonly grid: Heights) {
    const mesh = reliefMesh(grid, grid.corners[0]);
    if (!mesh?.geometry.boundingBox) throw new Error('This raster holds no heights.');
    const { min, max } = mesh.geometry.boundingBox;
    this.mesh = mesh;
    this.extent = [min.x, -max.z, min.y, max.x, -min.z, max.y];
  }

  /** In the raster's CRS. */
  position({ x, z }: three.Vector3): string {
    const [[[west, north]], [across, up]] = [this.grid.corners, this.grid.unit];
    return `${west + x / across} ${north - z / up}`;
  }
}

interface Brush {
  tool: string;
  radius: number;
  strength: number;
}

/** Shows the brush under the pointer, and hands over each finished stroke. */
function paint(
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

function brushBar(viewer: Viewer, brush: Brush, width: number): HTMLElement {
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
  return h('div', 'bar', ...tools, ...radius, ...measure('Strength', 'strength', [1, 50, 1], ''), tip);
}

/** Only the project's own copy is shaped, never an imported elevation model. */
async function copyToEdit(project: Project, source: Source): Promise<void> {
  const name = nameInput(`${source.name}_edited`);
  const query = `SELECT ST_Union("${source.geom.replaceAll('"', '""')}") AS rast FROM ${source.source}`;
  const submit = (signal: AbortSignal) =>
    project.call('pg3d_create_source', { name: name.value, query }, signal);
  if (await dialog({ title: 'Copy into the project', body: [field('Name', name)], confirm: 'Copy', submit }))
    await openCustomSource(project, name.value);
}

export const terrainView: View = async (project, place, closed) => {
  const source = requireSource(project, place.name);
  const read = () => row<Heights>('pg3d_heights', { source: source.source }, { signal: closed });
  const grid = await read();
  let relief = new Relief(grid);
  const viewer = new Viewer(closed);
  const show = () => {
    const [west, south, low, east, north, high] = relief.extent;
    viewer.show({ origin: [0, 0, 0], extent: relief.extent }, new Map([[source.name, relief.mesh]]));
    fill(
      viewer.status,
      `${count(east - west)} × ${count(north - south)} m · heights ${low.toFixed(1)} to ${high.toFixed(1)} m`,
    );
  };
  show();

  const width = relief.extent[3];
  const brush = { tool: '', radius: Math.ceil(width / 12), strength: 10 };
  let strokes = Promise.resolve();
  const sculpt = async (points: three.Vector3[], settings: Brush) => {
    const stroke = `SRID=${grid.srid};${points.length > 1 ? 'LINESTRING' : 'POINT'}(${points.map((at) => relief.position(at)).join(',')})`;
    await project.call('pg3d_sculpt', { name: source.name, stroke, ...settings });
    relief = new Relief(await read());
    show();
  };
  paint(viewer, brush, closed, (points) => {
    const settings = { ...brush };
    return (strokes = strokes.catch(() => undefined).then(() => sculpt(points, settings)));
  });
  const actions = source.custom
    ? dropSourceButton(project, source)
    : button('Copy to sculpt…', () => copyToEdit(project, source));
  const usage = h('code', { title: 'Name this as the ground in rules' }, `'${source.source}'`);
  const header = heading('Terrain', project.sourceLabel(source), usage, actions);
  return h('div', 'view', header, source.custom && brushBar(viewer, brush, width), viewer.element);
};
