// Every format, through its validator or another program's reader. `make test-export` gives it a server.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Validators } from '3d-tiles-validator';
import Ajv from 'ajv';
import gltfValidator from 'gltf-validator';
import { Glb, assertNear, assimp, boundsOf, grouped, psql, readJson, rows, run, save, tetrahedron, withDescendants } from './files.js';

const here = path.dirname(fileURLToPath(import.meta.url));
psql('-c', 'CREATE EXTENSION pg3d CASCADE', '-f', path.join(here, 'city.psql'));

const ORIGIN = "origin => 'POINT(530000 4555000)'";
const ATTRIBUTES = `attributes => '{name,height,floors,parcel,listed,sold,unknown,blank,layer,price €,area}'`;
const AWKWARD = '"Sé" <b>&\\\n</b>\x01';
const [{ volume: VOLUME }] = rows('SELECT sum(ST_Area(geom) * height) AS volume FROM town.lots');
const TRIANGLES = 198 * 12 + 32 + 24;
const LOT_1 = { layer: 'buildings', source_id: '1', name: AWKWARD, height: 4, floors: 1, parcel: 1e10, listed: true,
  sold: true, unknown: null, blank: null, layer_: -1, 'price €': 0.25, area: 56 };

for (const options of ['', 'compress => true', "levels => 3, collision => true, weld => true", "compress => true, instancing => 'gpu', group_by => 'object'", "instancing => 'gpu'", "instancing => 'none', identify => 'none'",
  `group_by => 'feature', ${ATTRIBUTES}`, "identify => 'shape', tree => true", "embed => false, colors => 'material'", "layers => '{}'"]) {
  test(`gltf-validator passes a GLB with ${options || 'the defaults'}`, async () => {
    const [file] = save('full', 'glb', options);
    const { issues } = await gltfValidator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
      externalResourceFunction: async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), uri))) });
    assert.deepEqual(issues.messages.filter((message) => message.severity < 2), []);
  });
}

for (const format of ['glb', 'collada', 'obj', 'x3d']) {
  test(`assimp reads ${format} with the same triangles, bounds and volume`, () => {
    for (const grouping of ['material', 'feature']) {
      const read = assimp(save('full', format, `${ORIGIN}, layers => '{buildings}', group_by => '${grouping}'`)[0]);
      assert.equal(read.triangles, TRIANGLES);
      assertNear([...read.bounds, read.volume / VOLUME], [0, 0, 0, 390, 186, 7, 1], 1e-4);
    }
  });

  test(`assimp puts the instances of ${format} where their triangles would be`, () => {
    const baked = assimp(save('full', 'glb', `${ORIGIN}, layers => '{trees}', instancing => 'none'`)[0]);
    const read = assimp(save('full', format, `${ORIGIN}, layers => '{trees}'`)[0]);
    assert.equal(read.triangles, 6 * 8);
    assertNear([...read.bounds, read.volume], [...baked.bounds, 6 * 12 * 1.25 ** 3], 0.01);
  });

  test(`assimp finds the textures and lines of ${format}`, () => {
    const [file, ...others] = save('full', format, "group_by => 'feature', features => '[190,)'");
    const report = run('assimp', 'info', file);
    assert.match(report, /Primitive Types: +.*lines.*triangles/);
    const textures = others.filter((other) => other.endsWith('.png'));
    assert.equal(textures.length, format === 'glb' ? 0 : 2);
    for (const texture of textures) assert.ok(report.includes(path.basename(texture)), texture);
  });
}

test('a GLB has a draw call for each material, welded vertices and linear colours', () => {
  const glb = new Glb(save('blocks', 'glb', "group_by => 'material'")[0]);
  assert.equal(glb.primitives.length, 1);
  assert.equal(glb.points().length, 198 * 24 + 48 + 48);
  assertNear(glb.accessor(glb.primitives[0].attributes.COLOR_0).slice(0, 4).map((part) => part / 65535),
    [0.21586, 0.05127, 0.01444, 1], 2e-5);
  assert.deepEqual(glb.json.asset.extras, { srid: 32629, origin: [530195, 4555093, 0], crs: 'EPSG:32629' });

  psql('-c', `SELECT pg3d_set_rules('town', 'cut', $$A --> sliceX([5, 5], ['Left', 'Right']) B;$$),
              pg3d_generate('town', 'cut', 'cut', 'town.lots')`);
  const [{ id }] = rows("SELECT id FROM town.cut_features WHERE source_id = '3'");
  assert.equal(new Glb(save('cut', 'glb', `features => '[${id},${id}]'`)[0]).points().length, 6);
});

test('colours can be in the materials instead', () => {
  const { primitives, json } = new Glb(save('blocks', 'glb', "colors => 'material', group_by => 'material'")[0]);
  assert.deepEqual(primitives.map(({ attributes }) => 'COLOR_0' in attributes), [false]);
  assertNear(json.materials[0].pbrMetallicRoughness.baseColorFactor, [0.21586, 0.05127, 0.01444, 1], 2e-5);
});

test('materials have names of their own, since engines save them by name', () => {
  const names = new Glb(save('full', 'glb')[0]).json.materials.map((material) => material.name);
  assert.ok(names.includes('../Brick "<1>'));
  psql('-c', `SELECT pg3d_set_rules('town', 'shiny', $$A --> material(roughness => 0.1) B material(roughness => 0.2) C;$$),
              pg3d_generate('town', 'shiny', 'shiny', 'town.wedge')`);
  assert.deepEqual(new Glb(save('shiny', 'glb')[0]).json.materials.map((material) => material.name), ['opaque', 'opaque 1']);
});

test('a GLB that is compressed but not quantised decodes to the same triangles', () => {
  const [plain, packed] = ['', 'compress => true, quantize => 0'].map((options) => new Glb(save('full', 'glb', options)[0]));
  assert.ok(packed.binary.length < plain.binary.length / 2);
  const turned = (corners) => corners.map((_, i) => [...corners.slice(i), ...corners.slice(0, i)].join()).sort()[0];
  const contents = (glb) => glb.primitives.map(({ attributes, indices, mode }) => [
    Object.values(attributes).map((number) => glb.accessor(number)),
    mode === 4 ? grouped(glb.accessor(indices), 3).map(turned) : glb.accessor(indices)]);
  assert.deepEqual(contents(packed), contents(plain));
});

test('a city 300 km across keeps its millimetres', () => {
  psql('-c', `CREATE TABLE town.far AS SELECT 5 AS height, ST_MakeEnvelope(x, 4500000.001, x + 10, 4500010, 32629) AS geom
              FROM unnest('{350000.001,650000.002}'::float8[]) x;
              SELECT pg3d_generate('town', 'far', 'blocks', 'town.far')`);
  assertNear(boundsOf(new Glb(save('far', 'glb', "origin => 'POINT(0 0 1)'")[0]).points()),
    [350000.001, 4500000.001, -1, 650010.002, 4500010, 4], 1e-5);
});

test('each vertex leads back to its shape', () => {
  const glb = new Glb(save('full', 'glb', `${ORIGIN}, identify => 'shape', layers => '{buildings}', group_by => 'material'`)[0]);
  const ids = glb.primitives.flatMap((primitive) => glb.accessor(primitive.attributes._FEATURE_ID_0));
  const features = glb.features();
  const row = features.findIndex((feature) => feature.source_id === '22' && feature.symbol === 'Tiles');
  assertNear(boundsOf(glb.points().filter((_, i) => ids[i] === row)), [20, 20, 5, 30, 26, 5], 0);
  assert.deepEqual([features[row]], rows(`SELECT layer, source_id, id, parent_id, symbol, iteration, leaf::integer
                                          FROM town.full_shapes WHERE source_id = '22' AND symbol = 'Tiles'`));
});

test('attributes keep their types, their NULLs and their text', () => {
  const features = new Glb(save('full', 'glb', ATTRIBUTES)[0]).features();
  const lot = (id) => features.find((feature) => feature.layer === 'buildings' && feature.source_id === id);
  assert.deepEqual(lot('1'), { ...LOT_1, listed: 1, sold: 1 });
  assert.deepEqual(lot('2'), { ...LOT_1, source_id: '2', name: null, height: 5, floors: null, parcel: 2e10, listed: 0,
    sold: null, 'price €': null, area: 48 });
  const whole = new Glb(save('blocks', 'glb', "attributes => '{listed}'")[0]).features();
  assert.deepEqual(whole.map((feature) => feature.listed), whole.map((feature) => Number(feature.source_id % 3 === 1)));
});

test('OBJ lists each corner once', () => {
  const lines = fs.readFileSync(save('wedge', 'obj')[0], 'utf8');
  assert.deepEqual([/^v /gm, /^vn /gm, /^f /gm].map((keyword) => lines.match(keyword).length), [6, 5, 8]);
});

test('a tinted texture keeps its tint in the XML formats', () => {
  psql('-c', `SELECT pg3d_set_rules('town', 'tinted', $$A --> color('#ff3300') setTexture('../Brick "<1>') B;$$),
              pg3d_generate('town', 'tinted', 'tinted', 'town.wedge')`);
  for (const format of ['collada', 'x3d']) assert.match(fs.readFileSync(save('tinted', format)[0], 'utf8'), /(1 0.2 0 1 ){3}/);
});

test('awkward text stays text in XML and OBJ', () => {
  const text = (file, query) => run('xmllint', '--xpath', `string(${query})`, file).slice(0, -1);
  const [dae] = save('full', 'collada', ATTRIBUTES);
  assert.equal(text(dae, '//*[@name="name"][starts-with(., \'"\')]'), AWKWARD.replace('\x01', '\ufffd'));
  const [x3d] = save('full', 'x3d', ATTRIBUTES);
  assert.deepEqual(JSON.parse(JSON.parse(text(x3d, '//*[@title="buildings/1"]/@info'))), LOT_1);
  const [obj] = save('full', 'obj', "layers => '{marks}', group_by => 'feature'");
  assert.equal(fs.readFileSync(obj, 'utf8').match(/^v /gm).length, 4);
});

for (const options of [`tile_size => 16, ${ATTRIBUTES}`, "tile_size => 16, lods => '{blocks}', compress => true",
  "globe => false, embed => true, instancing => 'nodes'", "layers => '{}'"]) {
  test(`3d-tiles-validator passes a tileset with ${options.slice(0, 60)}`, async () => {
    const file = save('full', '3dtiles', options).at(-1);
    const result = (await Validators.validateTilesetFile(file)).toJson();
    assert.deepEqual((result.issues ?? []).filter((issue) => issue.severity !== 'INFO'), []);
  });
}

test('tiles hold every feature once on each level, within the boxes above them', () => {
  psql('-c', `SELECT pg3d_set_rules('town', 'lean', $$layer buildings --> loadSource('town.lots') { true %row : Lot };
                                                     Lot --> translate(9, 9, 0) Flat;$$),
              pg3d_generate('town', 'lean', 'lean')`);
  const file = save('full', '3dtiles', "tile_size => 8, lods => '{lean}', layers => '{buildings}'").at(-1);
  const open = (tile) => new Glb(path.join(path.dirname(file), tile.content.uri));
  const keys = (tiles) => tiles.flatMap((tile) => open(tile).features().map((feature) => Number(feature.source_id))).sort();
  const tiles = withDescendants(readJson(file).root);
  const coarse = tiles.filter((tile) => tile.content && tile.children);
  assert.ok(coarse.length > 3);
  assert.deepEqual(keys(coarse), Array.from({ length: 200 }, (_, i) => i + 1).sort());
  for (const tile of coarse) assert.deepEqual(keys(tile.children), keys([tile]));
  for (const tile of tiles) {
    const box = tile.boundingVolume.box;
    const points = withDescendants(tile).filter((each) => each.content).flatMap((each) => open(each).points());
    assertNear(boundsOf(points).map((value, i) => Math.abs(value - box[i % 3]) <= box[3 + 4 * (i % 3)]), Array(6).fill(true), 0);
  }
});

/** @type {(longitude: number, latitude: number, height: number) => number[]} */
function earthCentred(longitude, latitude, height) {
  const [lambda, phi] = [longitude, latitude].map((degrees) => (degrees * Math.PI) / 180);
  const e2 = 6.69437999014e-3;
  const n = 6378137 / Math.sqrt(1 - e2 * Math.sin(phi) ** 2);
  const across = (n + height) * Math.cos(phi);
  return [across * Math.cos(lambda), across * Math.sin(lambda), (n * (1 - e2) + height) * Math.sin(phi)];
}

// The corner is a node of EGM96's 15-minute grid, where the geoid stands this far above the ellipsoid.
const GEOID = 55.7472;
for (const [name, z, options, height] of [['above sea level', 80, '', 80 + GEOID], ['on the ellipsoid', 0, '', 0],
  ['with ellipsoidal heights', 80, "vertical_crs => 'ellipsoid'", 80],
  ['60 km from its origin', 80, "origin => 'SRID=4326;POINT(-9 40.9)'", 80 + GEOID]]) {
  test(`a building ${name} has its corners within 2 mm`, () => {
    psql('-c', `DROP TABLE IF EXISTS town.corner; CREATE TABLE town.corner AS SELECT 30 AS height,
                  ST_Force3D(ST_MakeEnvelope(-8.5, 41.25, -8.4998, 41.2501, 4326), ${z}) AS geom;
                SELECT pg3d_generate('town', 'corner', 'blocks', 'town.corner', replace => true)`);
    const [tile, tileset] = save('corner', '3dtiles', options);
    const m = readJson(tileset).root.transform;
    const points = new Glb(tile).points().map(([x, y, up]) => [0, 1, 2].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * up + m[12 + i]));
    for (const expected of [height, height + 30].map((above) => earthCentred(-8.5, 41.25, above)))
      assertNear([Math.min(...points.map((point) => Math.hypot(...point.map((value, i) => value - expected[i]))))], [0], 0.002);
  });
}

/** @type {(geometry: any, vertices: number[][]) => number} In cubic metres. */
const solidVolume = (geometry, vertices) => geometry.boundaries.flat(2).flatMap((ring) =>
  ring.map((corner, i) => tetrahedron(vertices[ring[0]], vertices[corner], vertices[ring[(i + 1) % ring.length]])))
  .reduce((a, b) => a + b) / 1e9;

/** @type {(options: string) => any[]} */
const sequence = (options) => fs.readFileSync(save('full', 'cityjsonseq', options)[0], 'utf8').trimEnd().split('\n').map((line) => JSON.parse(line));

test('CityJSON has solids, semantics, parts, attributes and templates', () => {
  const city = readJson(save('full', 'cityjson', ATTRIBUTES)[0]);
  const objects = city.CityObjects;
  assert.equal(city.metadata.referenceSystem, 'https://www.opengis.net/def/crs/EPSG/0/32629');
  assert.deepEqual(objects['buildings/1'].attributes, LOT_1);
  const [{ type, boundaries, semantics }] = objects['buildings/1'].geometry;
  const levels = (surface) => [...new Set(surface.flat().map((corner) => city.vertices[corner][2]))].sort().join();
  assert.equal(type, 'Solid');
  assert.deepEqual(boundaries[0].map((surface, i) => `${semantics.surfaces[semantics.values[0][i]].type} ${levels(surface)}`).sort(),
    ['GroundSurface 0', 'RoofSurface 4000', ...Array(8).fill('WallSurface 0,4000')]);
  assert.deepEqual(objects['buildings/2'].children.map((id) => [objects[id].type, objects[id].parents]),
    Array(2).fill(['BuildingPart', ['buildings/2']]));
  const solids = Object.values(objects).flatMap((object) => object.geometry).filter((geometry) => geometry.type === 'Solid');
  assertNear([solids.reduce((sum, solid) => sum + solidVolume(solid, city.vertices), 0)], [VOLUME], 1e-3);
  assert.deepEqual(['trees/1', 'marks/path'].map((id) => [objects[id].type, objects[id].geometry[0].type]),
    [['SolitaryVegetationObject', 'GeometryInstance'], ['GenericCityObject', 'MultiLineString']]);

  const { templates, 'vertices-templates': corners } = city['geometry-templates'];
  const placed = Object.values(objects).flatMap((object) => object.geometry).filter((geometry) => 'template' in geometry)
    .flatMap(({ template, boundaries: [at], transformationMatrix: m }) => templates[template].boundaries.flat(2).map((corner) =>
      [0, 1, 2].map((i) => corners[corner].reduce((sum, value, k) => sum + m[4 * i + k] * value, city.vertices[at][i] / 1000))));
  assertNear(boundsOf(placed), assimp(save('full', 'glb', "layers => '{trees}'")[0]).bounds, 0.002);
});

psql('-c', `CREATE TABLE town.turned AS SELECT id, ST_Rotate(geom, id * 0.37, ST_Centroid(geom)) AS geom FROM town.lots WHERE id BETWEEN 3 AND 30;
  SELECT pg3d_set_rules('town', 'facades', $$
    Lot --> extrude(9) { hasTag(%p, 'Lot.Top') : Top, hasTag(%p, 'Lot.Side') %each : Side, %rest : Base };
    Top --> roofHip(height => 2) Roof;
    Side --> sliceY([3, %f], ['Low', 'High']) { hasTag(%p, 'Side.Low') : Low, %rest : High };
    Low --> sliceX([%f, 1, %f], ['Pier', 'Way', 'Pier']) { hasTag(%p, 'Low.Way') : FrontDoor, %rest : Wall };
    High --> PUSH sliceY([%f, 0.3], ['Under', 'Crown']) { hasTag(%p, 'High.Crown') : Crown } POP
             sliceX([1, %f, 1], ['Pier', 'Bay', 'Pier']) sliceY([1, 2, %f], ['Sill', 'Pane', 'Lintel'], hasTag(%p, 'High.Bay'))
             { hasTag(%p, 'High.Pane') : Recess, %rest : Wall };
    Crown --> extrude(0.2) { NOT hasTag(%p, 'Crown.Bottom') : Cornice };
    Recess --> extrude(-0.25) { hasTag(%p, 'Recess.Top') : Window, %rest : Wall };$$);
  SELECT pg3d_generate('town', 'facades_' || store, 'facades', 'town.turned', key => 'id', store => store)
  FROM unnest('{all,shapes,merged}'::text[]) store`);

for (const store of ['all', 'shapes', 'merged']) {
  test(`a facade of many shapes is one solid with windows, doors and a cornice, stored as '${store}'`, () => {
    const { CityObjects: objects, vertices } = readJson(save(`facades_${store}`, 'cityjson')[0]);
    const kinds = ({ semantics }) => semantics.values.flat().map((number) => semantics.surfaces[number].type);
    const count = (geometry, kind) => kinds(geometry).filter((each) => each === kind).length;
    for (let id = 3; id <= 30; id++) {
      const { geometry: [body], children } = objects[id];
      assert.deepEqual([body.type, body.lod, ...['Window', 'Door', 'RoofSurface', 'GroundSurface'].map((kind) => count(body, kind))],
        ['Solid', '3', 4, 4, 4, 1]);
      const sides = body.boundaries.flat(2).flatMap((ring) => ring.map((corner, i) => [corner, ring[(i + 1) % ring.length]]));
      assert.deepEqual([...new Set(sides.map((side) => side.join()))].sort(), sides.map(([a, b]) => `${b},${a}`).sort());
      const local = vertices.map((vertex) => vertex.map((value, i) => value - vertices[sides[0][0]][i]));
      assertNear([solidVolume(body, local)], [540 + 48 - 24 * 2 * 0.25], 0.2);
      assert.deepEqual(children.map((child) => [objects[child].type, count(objects[child].geometry[0], 'OuterFloorSurface')]),
        [['BuildingInstallation', 4]]);
    }
  });
}

test('every way to store a city gives the same triangles', () => {
  const [all, ...others] = ['all', 'shapes', 'merged'].map((store) => assimp(save(`facades_${store}`, 'glb')[0]));
  for (const other of others) assertNear(Object.values(other).flat(), Object.values(all).flat(), 0.01);
});

test('CityJSONSeq has the same features, a line each', () => {
  const [header, ...features] = sequence(ATTRIBUTES);
  assert.deepEqual([header.type, header.CityObjects, header.vertices, features.length], ['CityJSON', {}, [], 208]);
  const { CityObjects, vertices } = features.find((feature) => feature.id === 'buildings/1');
  assertNear([solidVolume(CityObjects['buildings/1'].geometry[0], vertices)], [56 * 4], 1e-6);
});

const schemaFile = process.env.CITYJSON_SCHEMA;
test('CityJSON passes its schema', { skip: !schemaFile && 'CITYJSON_SCHEMA is not set' }, () => {
  const validate = new Ajv({ strict: false, validateFormats: false, validateSchema: false }).compile(readJson(schemaFile));
  const [header, ...features] = sequence(ATTRIBUTES);
  const wholes = [ATTRIBUTES, "layers => '{}'", "identify => 'shape'"].map((options) => readJson(save('full', 'cityjson', options)[0]));
  wholes.push(readJson(save('facades_all', 'cityjson')[0]));
  const singles = features.map(({ CityObjects, vertices, appearance }) => ({ ...header, CityObjects, vertices, appearance }));
  for (const city of [...wholes, header, ...singles]) assert.ok(validate(city), JSON.stringify(validate.errors?.slice(0, 3)));
});

test('GDAL opens the three tables', () => {
  for (const [table, type, count] of [['shapes', '3D Multi Polygon', 200], ['polygons', '3D Polygon', 198 * 6 + 10 + 12],
    ['vertices', '3D Point', 198 * 8 + 16 + 16]]) {
    const report = run('ogrinfo', '-so', 'PG:dbname=postgres', `town.blocks_${table}`);
    for (const line of [`Geometry: ${type}\n`, `Feature Count: ${count}\n`, 'ID["EPSG",32629]', 'FID Column = id',
      'Extent: (530000.000000, 4555000.000000) - (530390.000000, 4555186.000000)'])
      assert.ok(report.includes(line), `${table}: ${line}`);
  }
});
