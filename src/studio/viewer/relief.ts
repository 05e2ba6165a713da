// Rasters as meshes: a terrain by itself, or the ground that a city was set on.
import * as three from 'three';
import type { Project } from '../project';
import { boxText, type Generation, type Placement, type Point } from '../rows';
import { row } from '../transport';
import { castShadows } from './stage';
import type { Viewer } from './viewer';

export interface Heights {
  srid: number;
  /** Metres for each unit of x and of y. */
  unit: Point;
  /** Upper left, upper right, lower left and lower right. */
  corners: [Point, Point, Point, Point];
  heights: (number | null)[][] | null;
}

const TINTS = ['#6f9a5b', '#a3b56f', '#cdbf8f', '#a08a70', '#efece6'].map((tint) => new three.Color(tint));

/** In metres about `origin`, tinted by height. Cells without data are left open. Undefined if all are. */
export function reliefMesh({ corners, unit, heights }: Heights, origin: Point): three.Mesh | undefined {
  const grid = heights ?? [];
  const [columns, values] = [grid[0]?.length ?? 0, grid.flat()];
  const known = values.filter((value) => value !== null);
  if (!known.length) return undefined;
  const [low, high] = [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))];
  const local = ([x, y]: Point) => new three.Vector2((x - origin[0]) * unit[0], (origin[1] - y) * unit[1]);
  const [a, b, c, d] = [local(corners[0]), local(corners[1]), local(corners[2]), local(corners[3])];
  const [top, bottom, colour] = [new three.Vector2(), new three.Vector2(), new three.Color()];
  const [positions, colours, triangles] = [[] as number[], [] as number[], [] as number[]];
  values.forEach((value, i) => {
    const [column, line] = [i % columns, Math.floor(i / columns)];
    const across = (column + 0.5) / columns;
    top.lerpVectors(a, b, across).lerp(bottom.lerpVectors(c, d, across), (line + 0.5) / grid.length);
    positions.push(top.x, value ?? low, top.y);
    const part = (((value ?? low) - low) / (high - low || 1)) * (TINTS.length - 1.001);
    const [below = colour, above = below] = TINTS.slice(Math.floor(part));
    colours.push(...colour.lerpColors(below, above, part % 1));
    const cell = [i - columns - 1, i - 1, i - columns, i - columns, i - 1, i];
    if (column && line && cell.every((each) => values[each] !== null)) triangles.push(...cell);
  });
  const geometry = new three.BufferGeometry().setIndex(triangles);
  geometry.setAttribute('position', new three.Float32BufferAttribute(positions, 3));
  geometry.setAttribute('color', new three.Float32BufferAttribute(colours, 3));
  geometry.computeVertexNormals();
  geometry.computeBoundingBox();
  const mesh = new three.Mesh(geometry, new three.MeshStandardMaterial({ vertexColors: true }));
  castShadows(mesh);
  return mesh;
}

/** Without the raster that it stands on, a city would hang in the air. */
export class Backdrop {
  private shown = '';

  constructor(
    private readonly project: Project,
    private readonly viewer: Viewer,
  ) {}

  /** Rules read a survey of roofs as they do ground, but nothing stands on that. */
  async show(
    { extent, ground = [] }: Placement,
    made: Pick<Generation, 'arguments' | 'srid'>,
    signal: AbortSignal,
  ): Promise<void> {
    const { project } = this;
    const survey = project.table(String(made.arguments.params?.surface ?? ''));
    const source = project.sources.find(
      (each) => each.type === 'Raster' && ground.includes(each.source) && each !== survey,
    );
    if (!source || !extent) {
      this.shown = '';
      this.viewer.setGround();
      return;
    }
    // Rounded, so that most edits of the rules ask for the same.
    const out = (at: number, metres: number) => Math.round((at + metres) / 100) * 100;
    const [west, south] = [out(extent[0], -350), out(extent[1], -350)];
    const within = boxText(made.srid, [west, south, out(extent[3], 350), out(extent[4], 350)]);
    if (this.shown === source.source + within) return;
    const grid = await row<Heights>(
      'pg3d_heights',
      { source: source.source, max_side: 400, within },
      { signal },
    );
    const mesh = reliefMesh(grid, [west, south]);
    if (mesh) mesh.material = new three.MeshLambertMaterial({ color: '#d3d8c3' });
    this.shown = source.source + within;
    this.viewer.setGround(mesh, [west, south, -0.2]); // below what is draped on it
  }
}
