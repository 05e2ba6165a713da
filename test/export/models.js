// A model goes in by `pg3d load` and comes out in a city, with all that its file said.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import gltfValidator from 'gltf-validator';
import { Glb, assertNear, boundsOf, psql, run, save, scratch } from './files.js';

const pg3d = path.join(path.dirname(fileURLToPath(import.meta.url)), '../../build/pg3d');
psql('-c', `CREATE EXTENSION pg3d CASCADE; SELECT pg3d_create_project('town');
            CREATE TABLE town.spot AS SELECT 'POINT(0 0)'::geometry AS geom`);
const [holed, solid] = ['railing', 'plaster'].map((name) => Buffer.from(psql('-c', `SELECT encode(image, 'hex') FROM pg3d_core.textures WHERE name = '${name}'`), 'hex'));

// A triangle 1 m wide and high, two sets of UVs, one sparse change that lifts a corner, and a skin of one joint.
const binary = Buffer.concat([new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]), new Float32Array([0, 0, 1, 0, 0, 1]), new Float32Array([0.5, 0.5, 1, 0.5, 0.5, 1]),
  new Uint32Array([2]), new Float32Array([0, 2, 0]), new Float32Array([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]), new Uint8Array(12)].map(({ buffer }) => Buffer.from(buffer)));
const base = {
  asset: { version: '2.0' }, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }], buffers: [{ byteLength: binary.length }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1, TEXCOORD_1: 2 } }] }],
  bufferViews: [[0, 36], [36, 24], [60, 24], [84, 4], [88, 12], [100, 48], [148, 12]].map(([byteOffset, byteLength]) => ({ buffer: 0, byteOffset, byteLength })),
  accessors: [{ bufferView: 0, type: 'VEC3' }, { bufferView: 1, type: 'VEC2' }, { bufferView: 2, type: 'VEC2' },
    { type: 'VEC3', sparse: { count: 1, indices: { bufferView: 3, componentType: 5125 }, values: { bufferView: 4 } } },
    { bufferView: 5, type: 'VEC4' }, { bufferView: 6, type: 'VEC4', componentType: 5121 }].map((accessor) => ({ componentType: 5126, count: 3, ...accessor })),
};

/** @type {(changes: object, options?: string) => string} The GLB of a city that is that model. */
function through(changes, options = '') {
  const text = Buffer.from(JSON.stringify({ ...base, ...changes }));
  const json = Buffer.concat([text, Buffer.from(' '.repeat(-text.length & 3))]);
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const file = path.join(scratch, 'thing.glb');
  fs.writeFileSync(file, Buffer.concat([words(0x46546c67, 2, 28 + json.length + binary.length, json.length, 0x4e4f534a), json, words(binary.length, 0x4e4942), binary]));
  run(pg3d, 'load', 'town', file);
  psql('-c', `SELECT pg3d_set_rules('town', 'show', 'A --> insert(@m_thing) B;'), pg3d_generate('town', 'g', 'show', 'town.spot', replace => true)`);
  return save('g', 'glb', options)[0];
}

/** @type {(file: string) => number[]} Its width and height. */
function sizeOf(file) {
  const box = boundsOf(new Glb(file).points());
  return [box[3] - box[0], box[5] - box[2]];
}

test('a material comes through whole, with images from beside the file and from a data: URI', async () => {
  fs.mkdirSync(path.join(scratch, 'My Textures'));
  fs.writeFileSync(path.join(scratch, 'My Textures/holed.png'), holed);
  const material = { name: 'lacquer', alphaMode: 'OPAQUE', normalTexture: { index: 1, scale: 0.5 }, occlusionTexture: { index: 1, texCoord: 1 },
    pbrMetallicRoughness: { baseColorFactor: [0.3, 0.2, 0.1, 0.5], baseColorTexture: { index: 0, extensions: { KHR_texture_transform: { scale: [2, 3] } } } },
    extensions: { KHR_materials_transmission: { transmissionFactor: 0.9, transmissionTexture: { index: 1 } } } };
  const sampler = { magFilter: 9728, wrapS: 33071 };
  for (const [instancing, mode] of [['nodes', { alphaMode: 'OPAQUE' }], ['none', { alphaMode: 'MASK', alphaCutoff: 0.2 }], ['gpu', { alphaMode: 'BLEND' }]]) {
    const file = through({ materials: [{ ...material, ...mode }], samplers: [sampler], textures: [{ source: 0, sampler: 0 }, { source: 1 }],
      images: [{ uri: 'My%20Textures/holed.png' }, { uri: `data:image/png;base64,${solid.toString('base64')}` }],
      meshes: [{ primitives: [{ ...base.meshes[0].primitives[0], material: 0 }] }] }, `instancing => '${instancing}'`);
    const glb = new Glb(file);
    const { materials, textures, samplers, images } = glb.json;
    const lookUp = (key, value) => (key === 'index' ? Number(Buffer.from(glb.view(images[textures[value].source].bufferView)).equals(solid)) : value);
    assert.deepEqual(JSON.parse(JSON.stringify(materials), lookUp), [{ ...material, ...mode }]);
    assert.deepEqual(samplers[textures[materials[0].pbrMetallicRoughness.baseColorTexture.index].sampler], sampler);
    assert.deepEqual([0, 1].map((set) => glb.accessor(glb.primitives[0].attributes[`TEXCOORD_${set}`])), [[0, 0, 1, 0, 0, 1], [0.5, 0.5, 1, 0.5, 0.5, 1]]);
    assert.equal((await gltfValidator.validateBytes(new Uint8Array(fs.readFileSync(file)))).issues.numErrors, 0);
  }
});

test('sparse accessors, default morph weights and a skin shape the model', () => {
  const primitive = (attributes, more) => [{ primitives: [{ attributes: { POSITION: 0, ...attributes }, ...more }], weights: [0.5] }];
  assertNear(sizeOf(through({ accessors: [{ ...base.accessors[3], bufferView: 0 }], meshes: primitive() })), [1, 2], 1e-5);
  assertNear(sizeOf(through({ meshes: primitive({}, { targets: [{ POSITION: 3 }] }), nodes: [{ mesh: 0, weights: [1.5] }] })), [1, 4], 1e-5);
  assertNear(sizeOf(through({ meshes: primitive({ WEIGHTS_0: 4, JOINTS_0: 5 }), skins: [{ joints: [1] }], scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0, skin: 0, scale: [9, 9, 9] }, { scale: [3, 5, 1] }] })), [3, 5], 1e-5);
});

test("a rule's maps reach glTF, and a texture's holes reach OBJ and COLLADA", () => {
  psql('-c', `SELECT pg3d_set_rules('town', 'maps', $$A --> box(1, 1, 1) material(texture => @t_railing, name => 'iron', normal_map => @t_plaster,
                roughness_map => @t_stone, metalness_map => @t_door) B;$$), pg3d_generate('town', 'maps', 'maps', 'town.spot')`);
  const { materials: [iron], textures, images } = new Glb(save('maps', 'glb')[0]).json;
  const { baseColorTexture, metallicRoughnessTexture } = iron.pbrMetallicRoughness;
  assert.deepEqual([iron.name, iron.alphaMode, ...[baseColorTexture, metallicRoughnessTexture, iron.normalTexture].map(({ index }) => images[textures[index].source].name)],
    ['iron', 'MASK', 'railing', 'metal_and_roughness', 'plaster']);
  assert.match(fs.readFileSync(save('maps', 'obj')[1], 'utf8'), /map_d pg3d_textures\/railing/);
  assert.match(fs.readFileSync(save('maps', 'collada')[0], 'utf8'), /<transparent opaque="A_ONE"><texture /);
});

test('a JPEG in CMYK is refused', () => {
  const jpeg = 'ffd8ffc00014080001000104011100021100031100041100ffda0002ffd9';
  assert.throws(() => psql('-c', `SELECT pg3d_set_texture('town', 'print', '\\x${jpeg}')`), /CMYK/);
});
