// What the preview shows, and that a generation is the same.
import assert from 'node:assert/strict';
import { eventually, sql } from './server';
import {
  card,
  clickAt,
  confirm,
  control,
  dialog,
  editor,
  holds,
  pixels,
  isRed,
  page,
  press,
  reads,
  scene,
  see,
  shows,
  status,
  write,
  tick,
  toNextView,
  viewer,
} from './session';
import { edit, generateNow, inBoth, RED, rowsIn, setFew, setRules, visit } from './towns';

const problems = page.getByLabel('Problems');

async function seeIn3d(table: string): Promise<void> {
  await visit(`source/${table}`);
  await press('See it in 3D');
  await editor.waitFor();
}

inBoth('a table is seen in 3D, as a sample or whole, and so is one building or one street', async (town) => {
  await press(`See ${town.table} in 3D`);
  await reads(status, town.table === 'lots' ? /^2 rows · 14 polygons/ : /^[4-7]\d rows · [\d,]+ polygons/);
  await edit('red', RED);
  await control('Area').selectOption('Everything');
  await reads(status, new RegExp(`^${rowsIn(town)} rows`));
  sql(`CREATE TABLE p.one AS SELECT geom FROM ${town.table} LIMIT 1;
       CREATE TABLE p.one_roads AS SELECT ST_MakeLine(ST_Centroid(geom), ST_Translate(ST_Centroid(geom), 60, 30)) AS geom FROM p.one`);
  await seeIn3d('p.one');
  await reads(status, /^1 row · \d+ polygons/);
  await seeIn3d('p.one_roads');
  await holds(control('roads'), 'p.one_roads');
  await reads(status, /^[1-9]\d* rows? · [\d,]+ polygons/);
  await tick('roads', viewer).waitFor();
});

inBoth(
  'heights come from the field that a table has, which does not carry over to the next',
  async ({ table }) => {
    sql(`CREATE TABLE p.floored AS SELECT id, 1 + row_number() OVER (ORDER BY id) AS floors, geom FROM ${table} ORDER BY id LIMIT 2;
       CREATE TABLE p.storeyed AS SELECT 9 AS "building:levels", geom FROM p.floored;
       CREATE TABLE p.measured AS SELECT 31 AS top, geom FROM p.floored`);
    await seeIn3d('p.storeyed');
    await reads(status, /^2 rows/);
    await press('Generate…');
    await generateNow();
    assert.ok(Number(sql('SELECT min(top - base) FROM p.v1_objects WHERE parent_id IS NULL')) > 24);
    await seeIn3d('p.measured');
    await see(/name another with the attribute field$/, problems);
    await control('field').fill('top');
    await control('field').press('Enter');
    await problems.getByText('no field').waitFor({ state: 'detached' });
    await control('On').selectOption('p.floored');
    await holds(control('field'), 'floors');
    await press('Generate…');
    await generateNow('v2');
    // Sloping ground adds a little.
    assert.equal(
      sql('SELECT array_agg(floor((top - base) / 3) ORDER BY top - base) FROM p.v2_objects'),
      '{2,3}',
    );
  },
);

inBoth('scattered rows are seen close up', async ({ table }) => {
  sql(`CREATE TABLE p.far_buildings AS SELECT ST_Translate(geom, x * 3000, y * 3000) AS geom
       FROM (SELECT geom FROM ${table} ORDER BY id LIMIT 1) one, generate_series(0, 4) x, generate_series(0, 4) y`);
  await edit('red', RED);
  await control('On').selectOption('p.far_buildings');
  await reads(status, /^25 rows/);
  await shows(isRed);
});

inBoth('a rule that fails is marked on its line, once, and the last good city stays', async () => {
  await edit('house', RED);
  for (const [mistake, message] of [
    ['repeatX(0)', /repeatX/],
    ["extrude(1 / attr('none', 0))", /division by zero/],
    ["sliceX([1, 1, %f], ['A'])", /sliceX/],
    ["placePolygonOnSurface('dme')", /there is no table "dme"/],
  ] as const) {
    await write(`Lot --> color('#0000ff')\n  ${mistake}\n  Block;`);
    await see(message, problems);
    await reads(status, 'the last good city');
    assert.ok(
      mistake.includes((await page.locator('.cm-lintRange-error').allTextContents()).join('') || 'no mark'),
    );
    assert.equal(await problems.locator('> li').count(), 1);
  }
  await shows(isRed);
  await write("Lot --> color('#0000ff') repeatX(0) Block;");
  await press('Show it anyway');
  await reads(status, /^(\d+) rows, of which \1 failed/);
  await eventually(async () => !(await pixels()).some(isRed), 'the good city is gone');
  await write(RED);
  await reads(status, /^\d+ rows · /);
  await page.locator('.cm-lintRange-error').waitFor({ state: 'detached' });
});

inBoth('a layer with chance is generated as it was previewed', async ({ table }) => {
  setRules(
    'dice',
    'Lot --> color(rgba(random(150, 255), random(0, 25), random(0, 25))) extrude(random(4.0, 20.0)) Block;',
  );
  await visit('rules/dice');
  await press('New layer');
  await toNextView(() => confirm('Create', { Name: 'houses' }));
  await reads(status, 'polygons');
  await write(`loadSource('${table}') { true %row : translate(0, 0, 5) Lot }`);
  await press('Save');
  await see('Saved houses');
  await write(`loadSource('${table}') { true %row : Lot } // unsaved`);
  await control('Seed').fill('3');
  await Promise.all([
    page.waitForResponse((sent) => sent.request().postData()?.includes('"seed":3') ?? false),
    control('Seed').press('Enter'),
  ]);
  await page.locator('.viewer[aria-busy="false"]').waitFor();
  await clickAt(scene, ...(await shows(isRed)));
  const key =
    /Row (\w+) of houses/.exec(await card.getByRole('heading', { name: /^Row/ }).innerText())?.[1] ?? '';
  const area = parseFloat(await card.locator('header small').innerText());
  const colour = await card.locator('.swatch').evaluate(({ style }) => style.background);
  const hex = (colour.match(/\d+/g) ?? []).map((part) => Number(part).toString(16).padStart(2, '0')).join('');
  await press('Generate…');
  await generateNow();
  assert.equal(
    sql(
      `SELECT count(*) > 0 FROM p.v1_polygons WHERE source_id = '${key}' AND color = '#${hex}' AND abs(pg3d_area(geom) - ${area}) < 0.006`,
    ),
    't',
  );
});

inBoth(
  'with a layer in the project the library still previews, and layers can be chosen',
  async ({ table }) => {
    await press('New layer');
    await dialog.getByLabel('For', { exact: true }).selectOption('osm_buildings');
    await confirm('Create', { Name: 'buildings' });
    const solid = /^[1-9]\d* rows · ([2-9]\d|\d{3}|[\d,]{4,}) polygons/;
    await reads(status, solid);
    sql(`SELECT pg3d_set_layer('p', 'flat', 'loadSource(''${table}'') { true %row : Unknown }')`);
    await visit('layer/flat');
    await visit('rules/osm_city');
    await reads(status, solid);
    assert.equal(await tick('flat', page.getByRole('group', { name: 'Layers' })).isChecked(), false);
    await visit('rules/osm_buildings');
    await reads(status, solid);
    await control('On').selectOption('The layers');
    await tick('flat', viewer).waitFor();
    await tick('buildings', page.getByRole('group', { name: 'Layers' })).uncheck();
    await see(/No rule of osm_buildings takes the layers’ shapes; it starts at \w+/, problems);
    await press('Generate…');
    await generateNow();
    assert.equal(sql('SELECT string_agg(DISTINCT layer, $$,$$) FROM p.v1_shapes'), 'flat');
  },
);

inBoth('an attribute’s range, choices and group shape its control, which sets it', async (town) => {
  setFew(town);
  await edit(
    'house',
    `tall := 2 range(0, 8, 2) group('Massing'); paint := 'blue' choices('blue', 'red'); own := 1 hidden();
     Lot --> color(@paint) extrude(@tall + @own) Block;`,
  );
  await control('Area').selectOption('few');
  const bar = control('tall slider');
  await bar.and(page.locator('[min="0"][max="8"][step="2"]')).waitFor();
  assert.deepEqual(await page.locator('.attribute-list').locator('h4, code').allTextContents(), [
    'paint',
    'Massing',
    'tall',
  ]);
  assert.deepEqual(await control('paint').locator('option').allTextContents(), ['blue', 'red']);
  await bar.fill('8');
  await control('paint').selectOption('red');
  await shows(isRed);
  await press('Generate…');
  await generateNow();
  assert.equal(sql('SELECT DISTINCT top FROM p.v1_objects'), '9');
});

inBoth('a slider follows the text, and the iterations their total', async () => {
  const rules = (floors: number, more = '') =>
    `floors := ${floors}; Lot --> extrude(@floors) A; A --> B; ${more}`;
  await edit('house', rules(3));
  await control('floors').fill('7');
  await write(rules(4));
  await holds(control('floors'), '4');
  await write(rules(3));
  await holds(control('floors'), '3');
  await control('Iteration').fill('1');
  await reads(status, /^(\d+) rows · \1 polygons/);
  await write(rules(3, 'B --> C; C --> D;'));
  await see('1 of 5');
});
