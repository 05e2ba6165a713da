// `pg3d serve`, and its tiles in CesiumJS, loaders.gl and its own page. `make test-web` gives it a server.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Tiles3DLoader } from '@loaders.gl/3d-tiles';
import { load } from '@loaders.gl/core';
import { chromium } from 'playwright-core';
import { psql, readJson, run, scratch } from './files.js';

const here = path.dirname(fileURLToPath(import.meta.url));
const pg3d = path.join(here, '../../build/pg3d');
psql('-f', path.join(here, 'street.psql'));

/** @type {(...options: string[]) => Promise<string>} The address of a new server of the houses. */
async function serve(...options) {
  const server = spawn(pg3d, ['serve', 'town', 'houses', '--listen', '0', '-o', 'tile_size=256', ...options], { stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => server.kill());
  const [line] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit').then(() => assert.fail('pg3d serve ended'))]);
  server.unref();
  server.stdout.destroy();
  return String(line).trim();
}

const ATTRIBUTES = ['roof:shape', 'parcel', 'serial', 'listed'].flatMap((name) => ['--attribute', name]);
const address = await serve(...ATTRIBUTES);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium', args: ['--enable-unsafe-swiftshader'] });
after(() => browser.close());

/** @type {(base: string) => Promise<Record<string, string>>} */
const listed = async (base) => (await (await fetch(`${base}houses/tileset.json`)).json()).extras.files;
/** @type {(url: string) => Promise<Buffer>} */
const bytes = async (url) => Buffer.from(await (await fetch(url)).arrayBuffer());

test('it gives ETags and gzip, and CORS to pages on this machine', async () => {
  const url = `${address}houses/${Object.keys(await listed(address))[0]}`;
  const { headers } = await fetch(url, { headers: { Origin: 'http://localhost:5173' } });
  assert.deepEqual(['Content-Encoding', 'Content-Type', 'Access-Control-Allow-Origin'].map((name) => headers.get(name)), ['gzip', 'model/gltf-binary', 'http://localhost:5173']);
  assert.equal((await fetch(url, { headers: { 'If-None-Match': headers.get('ETag') } })).status, 304);
  const other = await fetch(url, { headers: { Origin: 'https://example.com', 'Accept-Encoding': 'gzip;q=0' } });
  assert.deepEqual(['Content-Encoding', 'Access-Control-Allow-Origin'].map((name) => other.headers.get(name)), [null, null]);
});

test('it serves nothing but what it was given', async () => {
  for (const url of ['fields/tileset.json', 'houses/tiles/0-0-1.glb', 'houses/../fields/tileset.json', "houses/tileset.json';--", 'houses/pg3d_textures/door-00000000.png'])
    assert.equal((await fetch(address + url)).status, 404, url);
  assert.equal((await fetch(`${address}houses/tileset.json`, { method: 'POST' })).status, 405);
  const [answer] = await once(http.get(address, { headers: { Host: 'example.com' } }), 'response');
  assert.equal(answer.resume().statusCode, 403);
  for (const file of Object.keys(await listed(address))) assert.ok(!(await bytes(`${address}houses/${file}?attributes=owner`)).includes('Secret'));
});

test('without a cache, many clients at once get the same bytes from the database', async () => {
  const bare = await serve(...ATTRIBUTES, '--cache', '0', '--cors', 'https://example.com');
  const files = Object.keys(await listed(address));
  await Promise.all([...files, ...files].map(async (file) => assert.ok((await bytes(`${bare}houses/${file}`)).equals(await bytes(`${address}houses/${file}`)), file)));
  assert.equal((await fetch(bare, { headers: { Origin: 'https://example.com' } })).headers.get('Access-Control-Allow-Origin'), 'https://example.com');
});

test('loaders.gl reads a tile and its attributes', async () => {
  const base = await serve(...ATTRIBUTES, '--instancing', 'none');
  const file = Object.keys(await listed(base)).find((name) => name.startsWith('tiles/2-'));
  const { gltf } = await load(`${base}houses/${file}`, Tiles3DLoader, { worker: false, gltf: { loadImages: false } });
  const { properties } = gltf.extensions.EXT_structural_metadata.propertyTables[0];
  const row = properties.source_id.data.findIndex((key) => key % 2 === 0);
  assert.deepEqual(['listed', 'roof_shape', 'parcel'].map((id) => properties[id].data[row]), [1, 'gabled', properties.source_id.data[row] * 1e10]);
});

test('CesiumJS picks a house from near and far, and reads its attributes', async () => {
  const page = await browser.newPage({ viewport: { width: 200, height: 200 } });
  const site = http.createServer(({ url }, response) => {
    const file = path.join(here, 'node_modules/cesium/Build/Cesium', url);
    response.setHeader('Content-Type', url.endsWith('.js') ? 'text/javascript' : 'text/html');
    response.end(url === '/' ? '<script src="Cesium.js"></script><div id="view" style="height:180px"></div>' : fs.existsSync(file) ? fs.readFileSync(file) : '');
  });
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const [longitude, latitude] = JSON.parse(psql('-c', 'SELECT ST_AsGeoJSON(ST_Transform(ST_Centroid(geom), 4326)) FROM town.houses WHERE id = 1')).coordinates;
  const picked = await page.evaluate(async ([url, longitude, latitude]) => {
    const { Cesium } = globalThis;
    const { scene, camera } = new Cesium.CesiumWidget('view', { globe: false, baseLayer: false, skyBox: false, skyAtmosphere: false, msaaSamples: 1 });
    const tileset = scene.primitives.add(await Cesium.Cesium3DTileset.fromUrl(url, { maximumScreenSpaceError: 2 }));
    const found = [];
    for (const range of [1000, 15]) {
      camera.lookAt(Cesium.Cartesian3.fromDegrees(longitude, latitude, 4), new Cesium.HeadingPitchRange(0, -0.6, range));
      for (let calm = 0; calm < 3; calm = tileset.tilesLoaded ? calm + 1 : 0) await new Promise(globalThis.requestAnimationFrame);
      const feature = scene.pick(new Cesium.Cartesian2(scene.canvas.clientWidth / 2, scene.canvas.clientHeight / 2));
      found.push([Number(/tiles\/(\d)/.exec(feature.content.url)[1]) > 0, new Cesium.Expression("${feature['roof:shape']}").evaluate(feature),
        ...['source_id', 'roof_shape', 'parcel', 'serial', 'listed'].map((name) => feature.getProperty(name))]);
    }
    return found;
  }, [`${address}houses/tileset.json`, longitude, latitude]);
  assert.deepEqual(picked, [true, false].map((coarse) => [coarse, 'gabled', '1', 'gabled', undefined, '9007199254740993', 0]));
  await page.close();
});

test('its page shows the city', async () => {
  const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  await Promise.all([page.waitForResponse(/\.glb$/), page.goto(address)]);
  await page.getByText('houses/tileset.json').waitFor();
  assert.deepEqual(faults, []);
  await page.close();
});

test('a refresh shows, and changes a tile on each level; --update repeats the earlier options', async () => {
  const folder = path.join(scratch, 'tiles/');
  run(pg3d, 'export', 'town', 'houses', folder, '--compress', '--tile-size', '256', ...ATTRIBUTES);
  const before = await listed(address);
  psql('-c', "UPDATE town.houses SET height = 7 WHERE id = 3; SELECT pg3d_refresh('town', 'houses')");
  let changed = [];
  for (let tries = 0; tries < 300 && !changed.length; tries++, await sleep(100))
    changed = Object.entries(await listed(address)).filter(([file, print]) => before[file] !== print).map(([file]) => file);
  assert.deepEqual(changed.map((file) => file[6]).sort(), ['0', '1', '2']);
  assert.match(run(pg3d, 'export', 'town', 'houses', folder, '--update'), /: 4 files/);
  assert.deepEqual(readJson(`${folder}tileset.json`).extras.files, await listed(address));
  for (const file of changed) assert.ok((await bytes(`${address}houses/${file}`)).equals(fs.readFileSync(folder + file)));
  assert.throws(() => run(pg3d, 'export', 'town', 'houses', folder, '-o', 'compres=true'), /unknown --option "compres"/);
});
