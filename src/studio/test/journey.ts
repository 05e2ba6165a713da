// One sitting with the studio, from an empty database to an export, and what its server lets in.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request, type OutgoingHttpHeaders } from 'node:http';
import { test } from 'node:test';
import { unzipSync } from 'fflate';
import { createDatabase, eventually, PASSWORD, sql, startStudio, until, withoutDatabase } from './server';
import {
  card,
  clickAt,
  confirm,
  dialog,
  drawn,
  editor,
  open,
  page,
  pixels,
  press,
  scene,
  see,
  write,
} from './session';

const HOSTILE = '<img src=x onerror=alert(1)>';

// Lots of 18 x 18 m with gaps of 2 m, and one in the middle. One corner's lot has no height.
const TABLES = `
  CREATE TABLE buildings (id serial PRIMARY KEY, name text, height float8, geom geometry(Polygon, 32629));
  INSERT INTO buildings (name, height, geom)
  SELECT '${HOSTILE}', CASE WHEN x + y < 20 THEN 9 END, ST_Expand(ST_Point(500000 + x * 20, 4500000 + y * 20, 32629), 9)
  FROM generate_series(0, 10) x, generate_series(0, 10) y;
  CREATE TABLE pause AS SELECT 0.0 AS seconds;
  CREATE FUNCTION slowly(float8) RETURNS float8 LANGUAGE sql RETURN (SELECT $1 FROM pause, pg_sleep(seconds))`;

let studio: Awaited<ReturnType<typeof startStudio>>;
let address = '';
const mishaps: string[] = [];

async function begin(): Promise<void> {
  createDatabase('town');
  sql(TABLES);
  studio = await startStudio();
  ({ address } = studio);
  page.on('request', (sent) => {
    if (!sent.url().startsWith('data:') && new URL(sent.url()).origin !== new URL(address).origin)
      mishaps.push(sent.url());
  });
  page.on('response', (response) => {
    const check = (body: Buffer) =>
      body.includes(PASSWORD) && mishaps.push(`the password is in ${response.url()}`);
    response.body().then(check, () => undefined); // a cancelled call has no body
  });
}

function status(path: string, headers: OutgoingHttpHeaders = {}, body?: string): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST';
    request(new URL(path, address), { method, headers, agent: false }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(body);
  });
}

let broken = false;

/** Each step builds on the ones before, so after a failure the rest would only wait. */
function step(name: string, run: () => unknown): void {
  void test(`journey: ${name}`, async (context) => {
    if (broken) {
      context.skip('an earlier step failed');
      return;
    }
    broken = true;
    await run();
    broken = false;
  });
}

const RULES = `lift := 0;
Lot --> extrude(public.slowly(double(record(%p), 'height') + @lift))
        { hasTag(%p, 'Side') %each : Part, hasTag(%p, 'Top') : Part };
Part --> color('#b5593c') Painted;`;

step('the server answers only its own page', async () => {
  await begin();
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  assert.equal(await status(''), 200);
  assert.equal(await status('rows/pg3d_projects', { Origin: new URL(address).origin }, '{}'), 200);
  assert.equal(await status('/'), 403);
  assert.equal(await status(`/${'0'.repeat(32)}/rows/pg3d_projects`, {}, '{}'), 403);
  assert.equal(await status('', { Host: 'localhost.example' }), 403);
  assert.equal(await status('rows/pg3d_projects', { Origin: 'http://localhost:1' }, '{}'), 403);
  assert.equal(await status('rows/version', {}, '{}'), 404);
  assert.equal(await status('rows/pg3d_projects', {}, '[1]'), 400);
  assert.equal(await status('rows/pg3d_projects', { 'Content-Length': 1e9 }, ''), 413);
  assert.equal(await status('rows/pg3d_projects', { 'Transfer-Encoding': 'chunked' }, '{}'), 411);
  assert.equal(await status('rows/pg3d_parts', {}, '{"project => 1); --": 1}'), 422);
});

step('the bundled libraries keep their notices', async () => {
  const notices = await (await fetch(`${address}LICENSES`)).text();
  for (const library of ['three', '@codemirror/view', '3d-tiles-renderer', 'fflate'])
    assert.ok(notices.includes(`==> ${library}/LICENSE`), library);
});

step('a new project shows its source, as text', async () => {
  await page.goto(address);
  await press('Create a project');
  await confirm('Create', { Name: 'my town' });
  await open('buildings');
  await see('WGS 84 / UTM zone 29N (32629)');
  await see(HOSTILE, page.getByLabel('First rows'));
  assert.equal(await page.locator('img').count(), 0);
});

step('one click previews the table with the library', async () => {
  await press('See it in 3D');
  await see(/5\d rows · \d+ polygons/);
  assert.equal(await page.getByRole('heading').first().innerText(), 'extrude');
});

step('a typo is underlined, and mending it previews', async () => {
  await press('New rule set');
  await confirm('Create', { Name: 'house' });
  await page.getByLabel('Iteration').and(page.locator('[max="5"]')).waitFor();
  assert.equal(await page.getByLabel('Problems').getByRole('listitem').count(), 0);
  await write('Lot --> extrud(3) Block;');
  await see(/Line 1: .*extrude/, page.getByLabel('Messages'));
  assert.equal(await page.locator('.cm-lintRange-error').textContent(), 'extrud');

  await write("// import 'none';\nimport 'extrude';\nlift := 1e1; // 2..40");
  assert.equal(await page.getByLabel('lift slider').getAttribute('max'), '40');
  assert.equal(await page.getByLabel('lift', { exact: true }).inputValue(), '10');
  assert.equal(await page.getByLabel('ground', { exact: true }).count(), 1);
  await write("// import 'none';\nimport 'extrude';\nground := true;");
  await see(/in import 'extrude'/, page.getByLabel('Messages').getByRole('listitem').first());
  assert.equal(await page.locator('.cm-lintRange-error').first().textContent(), "'extrude'");

  await write('Lot --> ');
  await page.keyboard.type('slic');
  await see(/^Cuts each polygon/, page.locator('.cm-completionInfo'));
  await write(RULES);
  await page.getByLabel('Iteration').and(page.locator('[max="3"]')).waitFor();
  assert.equal(sql(`SELECT count(*) FROM "my town".pg3d_generations`), '0');
  assert.equal(sql(`SELECT string_agg(name, ',') FROM "my town".pg3d_rules`), 'house');
  assert.equal(sql(`SELECT count(*) FROM pg_class WHERE relname LIKE 'pg3d_preview%'`), '0');
});

step('the slider goes back through the iterations', async () => {
  await page.getByLabel('Iteration').fill('1');
  await see(/(5\d) rows · \1 polygons/);
  await page.getByLabel('Iteration').fill('3');
  await see(/5\d rows · 2\d\d polygons/);
});

step('a face of the preview leads to its rule', async () => {
  await drawn();
  await clickAt(scene, 0, 0);
  await see('Painted', card);
  await press('line 4', card);
  assert.match(await page.locator('.cm-activeLine').innerText(), /^Part/);
});

step('unsaved text survives a reload, and a newer version is not overwritten unasked', async () => {
  sql(`SELECT pg3d_set_rules('my town', 'house', 'Theirs --> NIL;')`);
  await page.reload();
  await see('slowly', editor);
  await press('Save');
  await see('Theirs --> NIL;', dialog);
  await confirm('Cancel');
  assert.equal(sql(`SELECT source FROM "my town".pg3d_rules`), 'Theirs --> NIL;');
  await press('Save');
  await confirm('Overwrite it');
  await see('Saved house');
  assert.equal(sql(`SELECT source FROM "my town".pg3d_rules`), RULES);
});

step('generating shows progress, and can be cancelled', async () => {
  await page.getByLabel('lift', { exact: true }).fill('2');
  await press('Generate…');
  sql('UPDATE pause SET seconds = 1');
  await press('Generate', dialog);
  await see(/Building \d+%/, dialog);
  await confirm('Cancel');
  await until(`NOT EXISTS (SELECT FROM pg3d_progress WHERE generation = 'my town.v1')`);
  sql('UPDATE pause SET seconds = 0');
  assert.equal(sql(`SELECT count(*) FROM "my town".pg3d_generations`), '0');

  await press('Generate…');
  await confirm('Generate');
  await see('1 problem');
  assert.equal(sql(`SELECT max(ST_ZMax(geom)) FROM "my town".v1_shapes`), '11');
});

step('a face of the generation shows its row and its rules; a problem is flown to', async () => {
  await see('Click a face');
  await drawn();
  await clickAt(scene, 0, 0);
  await see(HOSTILE, card);
  await see('house, line 3', card);
  await page.getByLabel('Problems').getByText('Once').click();
  await press('Row 121');
  await see('Row 121 of buildings', card);
  await page.waitForTimeout(700); // the flight, which a click would stop
  await drawn();
  await eventually(async () => {
    await clickAt(scene, 0, 0);
    await card.getByText('Made by').or(page.locator('.card[hidden]')).waitFor({ state: 'attached' });
    return card.filter({ hasText: 'Made by' }).filter({ hasText: 'Row 121' }).isVisible();
  }, 'the row is in the middle');
});

step('exports download', async () => {
  const save = async (format: string) => {
    await press('Export…');
    await dialog.getByLabel('Format').selectOption(format);
    const [download] = await Promise.all([page.waitForEvent('download'), confirm('Download')]);
    return [download.suggestedFilename(), readFileSync(await download.path())] as const;
  };
  const [name, glb] = await save('glb');
  assert.equal(name, 'v1.glb');
  assert.equal(glb.length, Number(sql(`SELECT length(content) FROM pg3d_export('my town', 'v1', 'glb')`)));
  const [, zip] = await save('obj');
  assert.deepEqual(Object.keys(unzipSync(zip)), ['v1.obj', 'v1.mtl']);
});

step('a custom source comes from a query', async () => {
  await press('New custom source');
  await confirm('Create', { Name: 'low', Query: 'SELECT * FROM buildings WHERE id <= 7;' });
  await see('Custom source');
  assert.equal(sql(`SELECT count(*) FROM "my town".low`), '7');
});

step('a layer is hidden, the city is wireframed, and the keys walk', async () => {
  sql(`SELECT pg3d_set_layer('my town', 'few', 'loadCustomSource(''low'') { true %row : Block }'),
              pg3d_set_layer('my town', 'many', 'loadSource(''buildings'') { true %row : Lot }');
       SELECT pg3d_generate('my town', 'layered', 'house')`);
  await page.reload();
  await open('layered');
  await see('Click a face');
  const changesPicture = async (action: () => Promise<void>) => {
    const before = String(await pixels());
    await action();
    await eventually(async () => String(await pixels()) !== before, 'the picture changes');
  };
  const many = page.getByRole('checkbox', { name: 'many' });
  await many.uncheck();
  await changesPicture(() => many.check());
  await changesPicture(() => press('Wireframe'));
  await changesPicture(() => press('Walk'));
  await changesPicture(() => page.keyboard.press('KeyD', { delay: 500 }));
});

step('a lost connection is announced, and comes back', async () => {
  await withoutDatabase(async () => {
    await open('buildings');
    await see('The database cannot be reached', page.getByRole('alert'));
  });
  await see('WGS 84 / UTM zone 29N (32629)');
  assert.equal(await page.getByRole('alert').count(), 0);
});

step('unsaved text outlives the command', async () => {
  await open('house');
  await see('slowly', editor);
  await studio.stop();
  await write('Kept --> NIL;');
  await see('pg3d studio has stopped', page.getByRole('alert'));
  studio = await startStudio(new URL(address).port);
  await see('was started again', page.getByRole('alert'));
  await page.goto(`${studio.address}#my%20town/rules/house`);
  await see('Kept --> NIL;', editor);
});

step('the page got no password, and fetched nothing from elsewhere', async () => {
  await page.goto('about:blank');
  await studio.stop();
  assert.deepEqual(mishaps, []);
});
