// Terrain: generating it, and shaping it with a brush.
import type * as three from 'three';
import {
  act,
  button,
  count,
  dialog,
  field,
  h,
  heading,
  nameInput,
  numberInput,
  select,
  type Child,
} from '../dom';
import { describe, unitSizes } from '../plan';
import type { Project, View } from '../project';
import { boxText, type Box, type Extent, type Point, type Source } from '../rows';
import { connection, ConnectionError, row } from '../transport';
import { brushBar, paint, type Brush } from '../viewer/brush';
import { reliefMesh, type Heights } from '../viewer/relief';
import { Viewer } from '../viewer/viewer';
import { requireSource, sourceButtons } from './source';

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
    await project.openCustomSource(name.value);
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

/** Only the project's own copy is shaped, never an imported elevation model. */
async function copyToEdit(project: Project, source: Source): Promise<void> {
  const name = nameInput(`${source.name}_edited`);
  const query = `SELECT ST_Union("${source.geom.replaceAll('"', '""')}") AS rast FROM ${source.source}`;
  const submit = (signal: AbortSignal) =>
    project.call('pg3d_create_source', { name: name.value, query }, signal);
  if (await dialog({ title: 'Copy into the project', body: [field('Name', name)], confirm: 'Copy', submit }))
    await project.openCustomSource(name.value);
}

/** Strokes and their undoing, in order. One that the database missed is sent again when that is back. */
class Sculptor {
  readonly undoButton = Object.assign(
    button('Undo', () => this.undo(), '', 'Ctrl+Z'),
    { disabled: true },
  );
  private readonly undoable: unknown[] = [];
  private queue = Promise.resolve();

  constructor(
    private readonly project: Project,
    private readonly name: string,
    private readonly viewer: Viewer,
    private readonly changed: () => Promise<void>,
  ) {}

  private async patiently<T>(call: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof ConnectionError)) throw error;
        this.viewer.tell('Your change waits for the database', true);
        await new Promise((resolve) => connection.addEventListener('back', resolve, { once: true }));
      }
    }
  }

  private enqueue(step: () => Promise<unknown>): Promise<void> {
    const done = this.queue.then(async () => {
      await this.patiently(step);
      this.undoButton.disabled = !this.undoable.length;
      await this.patiently(this.changed);
    });
    this.queue = done.catch(() => undefined);
    return done;
  }

  stroke(stroke: string, brush: Brush): Promise<void> {
    const args = { project: this.project.name, name: this.name, stroke, ...brush };
    return this.enqueue(async () =>
      this.undoable.push((await row<{ undo: unknown }>('pg3d_sculpt', args)).undo),
    );
  }

  undo(): Promise<void> {
    return this.enqueue(async () => {
      if (this.undoable.length)
        await this.project.call('pg3d_unsculpt', { name: this.name, undo: this.undoable.at(-1) });
      this.undoable.pop();
    });
  }
}

export const terrainView: View = async (project, place, closed) => {
  const source = requireSource(project, place.name);
  const read = () => row<Heights>('pg3d_heights', { source: source.source }, { signal: closed });
  const grid = await read();
  let relief = new Relief(grid);
  const viewer = new Viewer(closed);
  const show = () => {
    const [west, south, low, east, north, high] = relief.extent;
    viewer.show({ origin: [0, 0, 0], extent: relief.extent }, new Map([[source.name, relief.mesh]]), null);
    viewer.tell(
      `${count(east - west)} × ${count(north - south)} m · heights ${low.toFixed(1)} to ${high.toFixed(1)} m`,
    );
  };
  show();
  viewer.sun.locate(grid.srid, grid.corners[0]);
  const usage = h('code', { title: 'Name this as the ground in rules' }, `'${source.source}'`);
  const header = (...actions: Child[]) => heading('Terrain', project.sourceLabel(source), usage, ...actions);
  if (!source.custom)
    return h(
      'div',
      'view',
      header(button('Copy to sculpt…', () => copyToEdit(project, source))),
      viewer.element,
    );

  const width = relief.extent[3];
  const brush = { tool: '', radius: Math.ceil(width / 12), strength: 10 };
  const sculptor = new Sculptor(project, source.name, viewer, async () => {
    relief = new Relief(await read());
    show();
  });
  paint(viewer, brush, closed, (points) => {
    const line = points.map((at) => relief.position(at)).join(',');
    return sculptor.stroke(`SRID=${grid.srid};${points.length > 1 ? 'LINESTRING' : 'POINT'}(${line})`, brush);
  });
  const keys = ({ key, ctrlKey, metaKey }: KeyboardEvent) => {
    if (key === 'z' && (ctrlKey || metaKey) && !document.querySelector('dialog')) act(() => sculptor.undo());
  };
  addEventListener('keydown', keys, { signal: closed });
  const bar = brushBar(viewer, brush, width, sculptor.undoButton);
  return h('div', 'view', header(...sourceButtons(project, place, source)), bar, viewer.element);
};
