// Sun, colours, sight, comparisons and surveys.
import assert from 'node:assert/strict';
import { eventually, sql } from './server';
import {
  card,
  clickAt,
  confirm,
  control,
  dialog,
  drop,
  holds,
  isBlue,
  isRed,
  page,
  pixels,
  press,
  reads,
  scene,
  see,
  shows,
  side,
  status,
} from './session';
import { edit, generated, generateNow, inBoth, RED, setFew, setRules, visit } from './towns';

const legend = page.getByLabel('Legend');
const REPORTING = `tall := 6; Lot --> report('storeys', attr('id', 0) * @tall) report('kind', IF attr('id', 0) % 2 = 0 THEN 'even' ELSE 'odd' ENDIF)
  color('#ff0000') extrude(@tall * (1 + attr('id', 0) % 2)) Block;`;

/** A year with 500 W/m² of direct and 100 of diffuse light in every hour. */
function weather(): Buffer {
  const hours = Array.from({ length: 8760 }, (_, i) => {
    const day = new Date(Date.UTC(2001, 0, 1, i));
    return [
      2001,
      day.getUTCMonth() + 1,
      day.getUTCDate(),
      (i % 24) + 1,
      0,
      '?',
      10,
      5,
      70,
      101000,
      0,
      0,
      300,
      9999,
      500,
      100,
    ].join();
  });
  return Buffer.from(
    ['LOCATION,Here,,,,0,41.1,-8.6,0,10', 'DATA PERIODS,1,1,Data,Sunday,1/1,12/31', ...hours].join('\n'),
  );
}

inBoth('the sun stands where the date and hour put it', async () => {
  await edit('house', 'Lot --> extrude(9) Block;');
  const place = control('Sun’s place');
  const brightness = async () => (await pixels()).reduce((sum, [red]) => sum + red, 0);
  await control('Sun').fill('12');
  await control('Date').fill('2030-12-21');
  await reads(place, '12:00 · 25° high');
  await control('Date').fill('2030-06-21');
  await reads(place, '12:00 · 72° high');
  // The view is from the south-east, so a morning lights the walls in it and an evening does not.
  await control('Sun').fill('7');
  const morning = await brightness();
  await control('Sun').fill('17');
  const evening = await brightness();
  await control('Sun').fill('23');
  await reads(place, 'night');
  assert.ok(morning > evening && evening > (await brightness()) * 1.2);
  await control('Sun').fill('13');
});

inBoth('a generation is coloured by a report, by sunlight and by what a point sees', async (town) => {
  setFew(town);
  setRules('house', REPORTING);
  await generated('v1', 'house', `source => '${town.table}', boundary => 'few'`);
  await control('Colour by').selectOption('Report: storeys');
  await reads(
    legend,
    sql(`SELECT to_char(max((reports ->> 'storeys')::integer), 'FM9,999') FROM p.v1_features`),
  );
  await shows(isBlue);
  await control('Colour by').selectOption('Report: kind');
  await reads(legend, /even.*odd|odd.*even/);

  await control('Colour by').selectOption('Hours of sun');
  await confirm('Colour', { Day: '2030-12-21' });
  await reads(legend, /^Hours of sun on 2030-12-21.*9\.\d+$/);
  await clickAt(scene, ...(await shows(isRed)));
  await reads(card.locator('dt:text-is("sun_hours") + dd'), /^[89]\./);

  await press('Own colours');
  await legend.waitFor({ state: 'detached' });
  await see('Click a face');
  const wall = await shows(isRed);
  await press('Viewshed');
  await clickAt(scene, ...wall);
  await reads(legend, 'Share in sight');
  assert.equal(sql('SELECT max(visible) > 0.5 AND min(visible) = 0 FROM p.v1_coloured_shapes'), 't');
});

inBoth('dropped weather gives solar energy', async (town) => {
  setFew(town);
  setRules('house', RED);
  await generated('v1', 'house', `source => '${town.table}', boundary => 'few'`);
  await control('Colour by').selectOption('kwh_m2');
  await see('Solar energy needs a weather file');
  await drop({ 'porto.epw': weather() });
  await see('Added weather porto');
  await control('Colour by').selectOption('kwh_m2');
  await confirm('Colour');
  await reads(legend, /^Solar energy.*1,\d{3}$/);
});

inBoth('two generations are compared across a divide, and joined', async (town) => {
  setFew(town);
  const few = `source => '${town.table}', key => 'id', boundary => 'few'`;
  sql(`CREATE TABLE p.site AS SELECT 1 AS id, ST_MakeEnvelope(ST_XMin(geom), ST_YMin(geom) - 12, ST_XMax(geom), ST_YMin(geom) - 3, 32629) AS geom
       FROM p.pg3d_boundaries`);
  setRules('house', REPORTING);
  setRules('tower', REPORTING.replace('#ff0000', '#0000ff'));
  sql(
    `SELECT pg3d_generate('p', 'tall', 'tower', ${few}, params => '{"tall": 7}'), pg3d_generate('p', 'site', 'tower', source => 'p.site')`,
  );
  await generated('v1', 'house', few);
  await control('Compare with').selectOption('tall');
  const ids = Number(sql('SELECT sum(source_id::integer) FROM p.v1_features WHERE bounds IS NOT NULL'));
  const [own, other, change] = [6, 7, 1].map((tall) => (tall * ids).toLocaleString('en'));
  await reads(control('Differences').locator('tr'), `Σ storeys${own ?? ''}${other ?? ''}+${change ?? ''}`);
  const [[left], [right]] = [await shows(isRed), await shows(isBlue)];
  assert.ok(left < 0 && right > 0);
  await control('Divide').fill('0');
  await eventually(async () => !(await pixels()).some(isRed), 'only the other is in view');

  await control('Compare with').selectOption('site');
  await reads(control('Differences'), 'site');
  await press('Join as a scenario…');
  await confirm('Join');
  await see('Scenario of', side);
  await control('Colour by').selectOption('Hours of sun lost');
  await confirm('Colour', { Day: '2030-12-21' });
  await reads(legend, 'Hours of sun lost');
  assert.ok(Number(sql('SELECT max(hours_lost) FROM p.v1_site_coloured_shapes')) > 2);
});

inBoth('roofs are fitted to a chosen surface', async (town) => {
  setFew(town);
  sql(`CREATE TABLE p.level AS SELECT ST_AddBand(ST_MakeEmptyRaster(400, 400, ST_X(middle) - 100, ST_Y(middle) + 100, 0.5, -0.5, 0, 0, 32629), '32BF'::text, 20) AS rast
       FROM p.pg3d_boundaries, ST_Centroid(geom) middle;
       CREATE TABLE p.laser AS SELECT pg3d_raise(rast, (SELECT ST_Union(geom) FROM ${town.table} WHERE geom && rast::geometry), 13) AS rast
       FROM p.level`);
  await visit('terrain/p.laser');
  await visit(`source/public.${town.table}`);
  await press('Roofs from a surface…');
  await control('Surface', dialog).selectOption('p.laser');
  await control('Ground', dialog).selectOption('p.level');
  await confirm('Preview');
  await holds(control('surface'), 'p.laser');
  await control('Area').selectOption('few');
  await reads(status, /^[26] rows · /);
  await press('Generate…');
  await generateNow();
  assert.equal(sql('SELECT DISTINCT round(base), round(top) FROM p.v1_objects'), '20|33');
});
