// Saving exports, and reading them with nothing of pg3d's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { MeshoptDecoder } from 'meshoptimizer';

await MeshoptDecoder.ready;
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'pg3d-export-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

/** @type {(program: string, ...args: string[]) => string} */
export const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' });

/** @type {(...args: string[]) => string} */
export const psql = (...args) => run('psql', '-XAtq', '-v', 'ON_ERROR_STOP=1', ...args).trim();

/** @type {(query: string) => any[]} */
export const rows = (query) => JSON.parse(psql('-c', `SELECT coalesce(json_agg(r), '[]') FROM (${query}) r`));

/**
 * Writes an export's files into a new folder, and returns their paths in order.
 * @type {(generation: string, format: string, options?: string) => string[]}
 */
export function save(generation, format, options = '') {
  const folder = fs.mkdtempSync(path.join(scratch, format));
  const call = `pg3d_export('town', '${generation}', '${format}'${options && ', ' + options})`;
  const files = rows(`SELECT path, encode(content, 'hex') AS hex FROM ${call}`).map((row) => {
    assert.match(row.path, /^(\w+\/)?\w[\w.-]*$/);
    const file = path.join(folder, row.path);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.appendFileSync(file, Buffer.from(row.hex, 'hex'));
    return file;
  });
  return [...new Set(files)];
}

/** @type {(file: string) => any} */
export const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** @type {(tile: any) => any[]} */
export const withDescendants = (tile) => [tile, ...(tile.children ?? []).flatMap(withDescendants)];

/** @type {(actual: number[], expected: number[], tolerance: number) => void} */
export function assertNear(actual, expected, tolerance) {
  const near = actual.length === expected.length && actual.every((value, i) => Math.abs(value - expected[i]) <= tolerance);
  assert.ok(near, `${actual} is not within ${tolerance} of ${expected}`);
}

/** @type {(values: ArrayLike<number>, size: number) => number[][]} */
export const grouped = (values, size) =>
  Array.from({ length: values.length / size }, (_, i) => Array.from({ length: size }, (_, k) => values[i * size + k]));

/** @type {(points: number[][]) => number[]} */
export const boundsOf = (points) =>
  [Math.min, Math.max].flatMap((pick) => [0, 1, 2].map((axis) => points.map((p) => p[axis]).reduce((a, b) => pick(a, b))));

/** @type {(point: number[]) => number[]} */
export const zUp = ([x, y, z]) => [x, -z, y];

/** @type {(a: number[], b: number[], c: number[]) => number} */
export const tetrahedron = (a, b, c) =>
  (a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])) / 6;

/**
 * What assimp makes of a file, with every instance in its place.
 * @type {(file: string) => {triangles: number, bounds: number[], volume: number}}
 */
export function assimp(file) {
  run('assimp', 'export', file, `${file}.stl`, '-fstl');
  const corners = [...fs.readFileSync(`${file}.stl`, 'utf8').matchAll(/vertex (\S+) (\S+) (\S+)/g)];
  const points = corners.map((match) => zUp(match.slice(1).map(Number)));
  const volume = grouped(points, 3).reduce((sum, triangle) => sum + tetrahedron(...triangle), 0);
  return { triangles: points.length / 3, bounds: boundsOf(points), volume };
}

/** @type {(a: number[], b: number[]) => number[]} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(point: number[], node: {translation?: number[], rotation?: number[], scale?: number[]}) => number[]} */
function moved(point, { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  const unit = rotation.map((part) => part / Math.hypot(...rotation));
  const scaled = point.map((value, i) => value * scale[i]);
  const once = cross(unit, scaled);
  return cross(unit, once).map((twice, i) => scaled[i] + 2 * (unit[3] * once[i] + twice) + translation[i]);
}

export class Glb {
  /** @param {string} file */
  constructor(file) {
    const bytes = fs.readFileSync(file);
    const length = bytes.readUInt32LE(12);
    this.json = JSON.parse(bytes.subarray(20, 20 + length).toString());
    this.binary = bytes.subarray(28 + length);
    this.views = [];
    this.primitives = (this.json.meshes ?? []).flatMap((mesh) => mesh.primitives);
  }

  /** @type {(number: number) => ArrayBuffer} */
  view(number) {
    const view = this.json.bufferViews[number];
    const packed = view.extensions?.EXT_meshopt_compression;
    const { byteOffset, byteLength } = packed ?? view;
    const stored = new Uint8Array(this.binary.subarray(byteOffset, byteOffset + byteLength));
    if (!packed) return stored.buffer;
    const plain = new Uint8Array(view.byteLength);
    MeshoptDecoder.decodeGltfBuffer(plain, packed.count, packed.byteStride, stored, packed.mode, packed.filter);
    return plain.buffer;
  }

  /** @type {(number: number) => number[]} As they are stored, so not normalised. */
  accessor(number) {
    const { componentType, bufferView, byteOffset = 0, count, type } = this.json.accessors[number];
    const kind = { 5120: Int8Array, 5121: Uint8Array, 5122: Int16Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array }[componentType];
    const values = new kind((this.views[bufferView] ??= this.view(bufferView)), byteOffset);
    const width = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 }[type];
    const stride = (this.json.bufferViews[bufferView].byteStride ?? 0) / kind.BYTES_PER_ELEMENT || width;
    return Array.from({ length: count * width }, (_, i) => values[Math.floor(i / width) * stride + (i % width)]);
  }

  /**
   * Each primitive of those nodes and their children, once for each instance, with its vertices in place, z up.
   * @type {(nodes?: number[], outer?: (point: number[]) => number[]) => {primitive: any, points: number[][], ids: number[]}[]}
   */
  placed(nodes = this.json.scenes[0].nodes ?? [], outer = zUp) {
    return nodes.map((number) => this.json.nodes[number]).flatMap((node) => {
      const place = (point) => outer(moved(point, node));
      const copies = node.extensions?.EXT_mesh_gpu_instancing?.attributes;
      const [translations, rotations, scales, ids] = ['TRANSLATION', 'ROTATION', 'SCALE', '_FEATURE_ID_0'].map((name, i) =>
        copies?.[name] === undefined ? [] : grouped(this.accessor(copies[name]), [3, 4, 3, 1][i]));
      const own = (this.json.meshes?.[node.mesh]?.primitives ?? []).flatMap((primitive) => {
        const { POSITION, _FEATURE_ID_0 } = primitive.attributes;
        const points = grouped(this.accessor(POSITION), 3);
        if (!copies) return [{ primitive, points: points.map(place), ids: _FEATURE_ID_0 === undefined ? [] : this.accessor(_FEATURE_ID_0) }];
        return translations.map((translation, i) => ({ primitive, ids: points.map(() => ids[i]?.[0]),
          points: points.map((point) => place(moved(point, { translation, rotation: rotations[i], scale: scales[i] }))) }));
      });
      return [...own, ...this.placed(node.children ?? [], place)];
    });
  }

  /** @type {(nodes?: number[]) => number[][]} */
  points(nodes) {
    return this.placed(nodes).flatMap(({ points }) => points);
  }

  /** @type {(nodes?: number[]) => number[][][]} */
  triangles(nodes) {
    return this.placed(nodes).filter(({ primitive }) => (primitive.mode ?? 4) === 4)
      .flatMap(({ primitive, points }) => grouped(this.accessor(primitive.indices).map((index) => points[index]), 3));
  }

  /** @returns {object[]} The rows of its property tables, by the properties' names. */
  features() {
    const { schema, propertyTables } = this.json.extensions.EXT_structural_metadata;
    const arrays = { UINT8: Uint8Array, INT32: Int32Array, INT64: BigInt64Array, FLOAT64: Float64Array };
    const cell = (column, { type, componentType, noData }, row) => {
      if (!column) return null;
      const values = this.view(column.values);
      const value = type === 'STRING'
        ? Buffer.from(values.slice(...new Uint32Array(this.view(column.stringOffsets)).slice(row, row + 2))).toString()
        : Number(new arrays[componentType](values)[row]);
      return value === noData ? null : value;
    };
    const properties = Object.entries(schema.classes.feature.properties);
    return propertyTables.flatMap((table) => Array.from({ length: table.count }, (_, row) =>
      Object.fromEntries(properties.map(([id, property]) => [property.name, cell(table.properties[id], property, row)]))));
  }
}
