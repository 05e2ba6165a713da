// Coarser levels, quantising, and GLBs for engines, measured against the plain triangles.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Validators } from '3d-tiles-validator';
import { Glb, assertNear, boundsOf, cross, psql, readJson, save, tetrahedron, withDescendants } from './files.js';

psql('-f', path.join(path.dirname(fileURLToPath(import.meta.url)), 'street.psql'));

/** @type {(a: number[], b: number[]) => number[]} */
const minus = (a, b) => a.map((value, i) => value - b[i]);
/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(triangle: number[][]) => number[]} */
const normalOf = ([a, b, c]) => cross(minus(b, a), minus(c, a));
/** @type {(triangle: number[][]) => number[]} */
const centreOf = ([a, b, c]) => a.map((value, i) => (value + b[i] + c[i]) / 3);

/** @type {(point: number[], triangle: number[][]) => number} */
function distance(point, triangle) {
  const normal = normalOf(triangle);
  const edges = triangle.map((corner, i) => [minus(triangle[(i + 1) % 3], corner), minus(point, corner)]);
  if (edges.every(([edge, offset]) => dot(cross(edge, offset), normal) >= 0)) return Math.abs(dot(edges[0][1], normal)) / Math.hypot(...normal);
  return Math.min(...edges.map(([edge, offset]) => {
    const along = Math.max(0, Math.min(1, dot(offset, edge) / dot(edge, edge)));
    return Math.hypot(...offset.map((value, i) => value - along * edge[i]));
  }));
}

/**
 * How far a sample of the corners and centres of `from` lies from `to`, or Infinity if that is beyond `reach`.
 * @type {(from: number[][][], to: number[][][], reach: number) => number}
 */
function strays(from, to, reach) {
  const boxes = to.map(([a, b, c]) => [Math.min, Math.max].flatMap((pick) => a.map((value, i) => pick(value, b[i], c[i]))));
  const samples = from.filter((_, i) => i % Math.ceil(from.length / 60) === 0).flatMap((triangle) => [...triangle, centreOf(triangle)]);
  return Math.max(...samples.map((point) => Math.min(...to
    .filter((_, i) => point[0] > boxes[i][0] - reach && point[0] < boxes[i][3] + reach && point[1] > boxes[i][1] - reach && point[1] < boxes[i][4] + reach)
    .map((triangle) => distance(point, triangle)))));
}

/** @type {(generation: string, options: string) => {file: string, tiles: any[]}} Each tile with content gets its `glb` and `level`. */
function tileset(generation, options) {
  const file = save(generation, '3dtiles', options).at(-1);
  const tiles = withDescendants(readJson(file).root).filter((tile) => tile.content);
  for (const tile of tiles) Object.assign(tile, { glb: new Glb(path.join(path.dirname(file), tile.content.uri)), level: Number(tile.content.uri[6]) });
  return { file, tiles };
}

/** @type {(tiles: any[], level?: number) => number[][][]} */
const trianglesOf = (tiles, level = 0) => tiles.filter((tile) => tile.level === level).flatMap((tile) => tile.glb.triangles());

const FAR = "origin => 'POINT(529000 4552000)'";
const plain = trianglesOf(tileset('houses', `${FAR}, levels => 0`).tiles);
const packed = tileset('houses', `${FAR}, compress => true, tile_size => 256, attributes => '{height,roof:shape}'`);

test('quantised tiles lie within 5 mm, 4 km from their origin, and have no triangle without area', () => {
  const finest = trianglesOf(packed.tiles);
  assert.ok(packed.tiles.some(({ level, glb }) => level === 0 && glb.json.extensionsUsed.includes('EXT_mesh_gpu_instancing')));
  assert.ok(strays(finest, plain, 0.01) <= 0.005 && strays(plain, finest, 0.01) <= 0.005);
  assert.ok(packed.tiles.flatMap((tile) => tile.glb.triangles()).every((triangle) => Math.hypot(...normalOf(triangle)) > 0));
  const loose = strays(trianglesOf(tileset('houses', `${FAR}, levels => 0, compress => true, quantize => 0.05`).tiles), plain, 0.1);
  assert.ok(loose > 0.005 && loose <= 0.05, `${loose}`);
});

test('each coarser level is lighter, has every feature, and strays by no more than it says', () => {
  const counts = [0, 1, 2].map((level) => trianglesOf(packed.tiles, level).length);
  assert.ok(counts[1] < counts[0] / 4 && counts[2] === 100 * 12, `${counts}`);
  const rowsOf = (tiles) => tiles.flatMap((tile) => tile.glb.features()).map((feature) => JSON.stringify(feature)).sort();
  for (const tile of packed.tiles.filter(({ level }) => level > 0)) {
    const finest = withDescendants(tile).filter(({ level }) => level === 0);
    const [own, exact] = [tile.glb.triangles(), trianglesOf(finest)];
    assert.deepEqual(rowsOf([tile]), rowsOf(finest));
    const found = Math.max(strays(own, exact, tile.geometricError), strays(exact, own, tile.geometricError));
    assert.ok(found <= tile.geometricError && tile.geometricError <= [3.1, 12][tile.level - 1], `${found} of ${tile.geometricError}`);
  }
});

test('3d-tiles-validator passes the levels, and each tile can be made alone', async () => {
  const { issues = [] } = (await Validators.validateTilesetFile(packed.file)).toJson();
  assert.deepEqual(issues.filter((issue) => issue.severity !== 'INFO'), []);
  for (const { content: { uri } } of [0, 1, 2].map((wanted) => packed.tiles.find(({ level }) => level === wanted))) {
    const [alone] = save('houses', '3dtiles', `${FAR}, compress => true, tile_size => 256, attributes => '{height,roof:shape}', paths => '{${uri}}'`);
    assert.ok(fs.readFileSync(alone).equals(fs.readFileSync(path.join(path.dirname(packed.file), uri))), uri);
  }
});

test('terrain loses triangles and keeps its borders, so tiles of any levels meet', () => {
  const { tiles } = tileset('fields', 'compress => true, tile_size => 16');
  const border = (tile) => {
    const key = (point) => point.map((value) => Math.round(value * 1e5)).join();
    const sides = new Set(tile.glb.triangles().flatMap((corners) => corners.map((corner, i) => `${key(corner)} ${key(corners[(i + 1) % 3])}`)));
    return [...sides].filter((side) => !sides.has(side.split(' ').reverse().join(' ')));
  };
  const coarse = tiles.filter(({ level }) => level > 0);
  assert.ok(coarse.length > 0);
  for (const tile of coarse) {
    const finest = withDescendants(tile).filter(({ level }) => level === 0);
    const edge = finest.flatMap(border).map((side) => Array(3).fill(side.split(' ')[0].split(',').map((value) => value / 1e5)));
    const planArea = (triangles) => triangles.reduce((sum, triangle) => sum + normalOf(triangle)[2] / 2, 0);
    assert.ok(edge.length >= 120 && strays(edge, tile.glb.triangles(), 0.01) < 1e-4);
    assertNear([planArea(tile.glb.triangles())], [planArea(trianglesOf(finest))], 1e-6);
    assert.ok(tile.glb.triangles().length < 0.75 * trianglesOf(finest).length);
    assert.ok(strays(trianglesOf(finest), tile.glb.triangles(), tile.geometricError) <= tile.geometricError);
  }
});

test('a GLB comes in chunks, with levels and something to collide with', () => {
  const glb = new Glb(save('houses', 'glb', 'chunk_size => 128, levels => 2, collision => true')[0]);
  const roots = glb.json.scenes[0].nodes;
  const [chunks, colliders] = [false, true].map((wanted) => roots.filter((root) => glb.json.nodes[root].name.endsWith('-colonly') === wanted));
  assert.ok(chunks.length >= 9 && colliders.length === chunks.length);
  for (const chunk of chunks) {
    const box = boundsOf(glb.points([chunk]));
    const counts = [chunk, ...glb.json.nodes[chunk].extensions.MSFT_lod.ids].map((node) => glb.triangles([node]).length);
    assert.ok(box[3] - box[0] < 145 && box[4] - box[1] < 145 && counts[0] > counts[1] && counts[1] > counts[2], `${box} ${counts}`);
  }
  assert.equal(glb.triangles(chunks).length, plain.length);
  assert.equal(glb.triangles(colliders).length, 100 * (4 * 2 + 2 + 6 + 12));
  assert.ok(glb.json.materials.some(({ name }) => name === 'glass'));
});

test('a welded house has each edge twice, and its volume', () => {
  const triangles = new Glb(save('houses', 'glb', "weld => true, symbols => '{Wall,Window,Roof,Base}', boundary => 'SRID=32629;POLYGON((531999 4554999,532001 4554999,532000 4555001,531999 4554999))'")[0]).triangles();
  const sides = triangles.flatMap((corners) => corners.map((corner, i) => [corner.join(), corners[(i + 1) % 3].join()]));
  assert.deepEqual(sides.map((side) => side.join(' ')).sort(), sides.map(([a, b]) => `${b} ${a}`).sort());
  assertNear([triangles.reduce((sum, triangle) => sum + tetrahedron(...triangle), 0)], [12 * 9 * 9 + 81 - 42 * 1.2 * 1.5 * 0.12], 0.05);
});

test('a height offset lifts the tileset by that much', () => {
  const [low, high] = [0, 12.5].map((offset) => readJson(save('fields', '3dtiles', `height_offset => ${offset}, paths => '{tileset.json}'`)[0]).root.transform);
  assertNear(minus(high.slice(12, 15), low.slice(12, 15)), low.slice(8, 11).map((part) => part * 12.5), 1e-4);
});

test('east is +x in a CRS whose axes run west and south', () => {
  psql('-c', `CREATE TABLE town.cape AS SELECT ST_MakeEnvelope(28, -26, 28.0001, -25.9999, 4326) AS geom;
              SELECT pg3d_generate('town', 'cape', 'fields', 'town.cape', srid => 2053)`);
  const [west, south] = boundsOf(new Glb(save('cape', 'glb', "origin => 'SRID=4326;POINT(27.999 -26.001)'")[0]).points());
  assertNear([west, south], [100.1, 111.5], 1);
});
