// The dialog that generates, and a generation's view.
import assert from 'node:assert/strict';
import { sql } from './server';
import {
  card,
  clickAt,
  confirm,
  control,
  dialog,
  editor,
  holds,
  isRed,
  page,
  press,
  reads,
  scene,
  see,
  shows,
  side,
  status,
  tick,
  viewer,
} from './session';
import { focus, generated, generateNow, inBoth, RED, setFew, setRules, visit } from './towns';

const fact = (name: string) => side.locator(`dt:text-is("${name}") + dd`).innerText();

inBoth('what the preview shows is generated, from anywhere and by a copy', async (town) => {
  setFew(town);
  sql(`SELECT pg3d_create_terrain('p', 'dem', ST_Expand(geom, 100), 10) FROM p.pg3d_boundaries;
       CREATE TABLE p.roads AS SELECT ST_ExteriorRing(ST_Expand(geom, 20)) AS geom FROM p.pg3d_boundaries`);
  await visit('source/p.roads');
  await visit('rules/osm_buildings');
  await control('Area').selectOption('few');
  await control('storey').fill('4.5');
  await control('Seed').fill('7');
  await control('Seed').press('Enter');
  const [ground, roads] = [await control('ground').inputValue(), await control('roads').inputValue()];
  assert.match(`${ground} ${roads}`, /\.dem .*\.roads/);
  const check = async (name: string, rules: string) => {
    const made = await generateNow(name);
    const shown = {
      rules,
      source: `public.${town.table}`,
      boundary: 'few',
      seed: 7,
      params: { storey: 4.5, ground, roads },
    };
    assert.deepEqual(made, { ...made, ...shown });
  };
  await visit();
  await press('Generate…');
  await check('home', 'osm_buildings');
  await press('New generation');
  await check('tree', 'osm_buildings');

  setRules('mine', "import 'osm_buildings';");
  await focus();
  await page.getByRole('link', { name: 'mine' }).waitFor();
  await visit('rules/osm_buildings');
  await press('Generate…');
  await control('Rules', dialog).selectOption('mine');
  await holds(control('storey', dialog), '4.5');
  await check('changed', 'mine');
  await visit('rules/osm_buildings');
  await holds(control('storey'), '4.5');
  await press('Copy to edit…');
  await confirm('Create', { Name: 'copy' });
  await page.getByRole('heading', { name: 'copy' }).waitFor();
  await holds(control('storey'), '4.5');
  await reads(status, 'polygons');
  assert.deepEqual(await control('Messages').getByRole('listitem').allTextContents(), []);
  await control('lod slider').and(page.locator('[min="1"][max="3"]')).waitFor();
  await press('Generate…');
  await check('copied', 'copy');
  await press('Generate again…');
  await check('copied', 'copy');
});

inBoth('a generation counts the rows that it built, and names its boundary', async (town) => {
  setFew(town);
  sql(`CREATE TABLE p.ways AS SELECT ST_Boundary(geom) AS geom FROM ${town.table}`);
  setRules('house', `${RED} layer ways --> loadSource('p.ways') { true %row : Way }; Way --> NIL;`);
  await visit('rules/house');
  await control('On').selectOption(`public.${town.table}`);
  await control('Area').selectOption('few');
  const inside = sql(
    `SELECT count(*) FROM ${town.table} t, p.pg3d_boundaries b WHERE ST_Intersects(t.geom, b.geom)`,
  );
  await reads(status, new RegExp(`^${inside} rows`));
  await press('Generate…');
  await generateNow();
  assert.deepEqual([await fact('Rows'), await fact('Area')], [inside, 'few']);
  assert.match(await fact('· ways'), /^none of \d+ built/);
  await press('Generate again…');
  await dialog.getByLabel('Replace').uncheck();
  await press('Generate', dialog);
  await see('Choose another name, or tick “Replace”.', dialog);
  await confirm('Cancel');
});

inBoth('a face leads to its rule as it was', async (town) => {
  setFew(town);
  setRules('house', "Lot --> extrude(6) Mass;\nMass --> color('#ff0000') Block;");
  await generated('v1', 'house', `source => '${town.table}', boundary => 'few'`);
  setRules('house', "// Moved down\n\nLot --> extrude(6) Mass;\nMass --> color('#ff0000') Block;");
  await clickAt(scene, ...(await shows(isRed)));
  await press('house, line 2', card);
  await see('house, as it was', dialog);
  await reads(dialog.locator('.cm-activeLine'), /^Mass -->/);
  await confirm('Open today’s');
  await reads(editor, 'Moved down');
});

inBoth('a city past its budget of polygons is still a city when it is fitted', async (town) => {
  sql(
    `SELECT pg3d_create_terrain('p', 'hills', ST_SetSRID(ST_Expand(ST_Extent(geom), 100), 32629), 10, relief => 30) FROM ${town.table}`,
  );
  setRules(
    'house',
    `Lot --> placePolygonOnSurface('hills') color('#ff0000') extrude(15) repeatY(3) repeatX(3) Block;`,
  );
  await page.route(
    /pg3d_tileset/,
    (route) =>
      route.continue({ postData: { ...(route.request().postDataJSON() as object), polygon_budget: 10 } }),
    { times: 1 },
  );
  await generated('v1', 'house', `source => '${town.table}'`);
  await tick('(the ground)', viewer).waitFor();
  await press('Fit');
  await shows(isRed, 0.03);
});

inBoth('any problem can be found, and a shared key shows the right row', async (town) => {
  sql(`CREATE TABLE p.many AS SELECT n, 'twin' AS name, ST_Translate(geom, n % 30 * 20, n / 30 * 20) AS geom
       FROM (SELECT geom FROM ${town.table} ORDER BY id DESC LIMIT 1) one, generate_series(1, 620) n`);
  setRules(
    'odd',
    `Lot --> problem('lot ' || attr('n') || ' is odd') IF attr('n', 0) < 600 THEN Flat ELSE NIL ENDIF;`,
  );
  await generated('v1', 'odd', `source => 'p.many'`);
  await see('620 times', side);
  assert.equal(await page.getByLabel('Problems').locator('> li').count(), 1);
  await side.getByText('620 times').click();
  for (let listed = 100; listed < 620; listed += 100) {
    await side
      .locator('details li')
      .nth(listed - 1)
      .waitFor();
    await press('More');
  }
  await side.locator('details li').nth(619).waitFor();
  await control('Find a problem').fill('lot 611 ');
  await page.getByLabel('Problems').locator('> li > button', { hasText: 'lot 611 is odd' }).click();
  await reads(card.locator('dd'), /^611$/);

  // Only the last row is red, so that the first with its key would be the wrong one.
  setFew(town);
  const last = sql(
    `SELECT max(id) FROM ${town.table} t, p.pg3d_boundaries b WHERE ST_Intersects(t.geom, b.geom)`,
  );
  setRules(
    'second',
    `Lot --> color(IF attr('id', 0) = ${last} THEN '#ff0000' ELSE '#ffffff' ENDIF) extrude(6) Block;`,
  );
  await generated('v2', 'second', `source => '${town.table}', boundary => 'few', key => '1'`);
  await clickAt(scene, ...(await shows(isRed)));
  await reads(card.locator('dt:text-is("id") + dd'), new RegExp(`^${last}$`));
  assert.match(await fact('Rows'), /^[26]$/);
});

inBoth('the home screen follows the project', async () => {
  setRules('newcomer', RED);
  await focus();
  await page.getByRole('main').getByRole('button', { name: 'newcomer' }).waitFor();
});
