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
import { edit, generated, generateNow, inBoth, onLots, RED, setFew, setRules, visit } from './towns';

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

onLots('the sun stands where the date and hour put it', async () => {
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

onLots('dropped weather gives solar energy', async () => {
  setRules('house', RED);
  await generated('v1', 'house', `source => 'lots'`);
  await control('Colour by').selectOption('kwh_m2');
  await see('Solar energy needs a weather file');
  await drop({ 'porto.epw': weather() });
  await see('Added weather porto');
  await control('Colour by').selectOption('kwh_m2');
  await confirm('Colour');
  await reads(legend, /^Solar energy.*1,\d{3}$/);
});

onLots('two generations are compared across a divide, and joined', async () => {
  sql(
    'CREATE TABLE p.site AS SELECT 1 AS id, ST_Expand(ST_Translate(geom, -10, -14), 8, 0) AS geom FROM lots WHERE id = 2',
  );
  setRules('house', REPORTING);
  setRules('tower', REPORTING.replace('#ff0000', '#0000ff'));
  sql(
    `SELECT pg3d_generate('p', 'tall', 'tower', source => 'lots', params => '{"tall": 7}'), pg3d_generate('p', 'site', 'tower', source => 'p.site')`,
  );
  await generated('v1', 'house', `source => 'lots'`);
  await control('Compare with').selectOption('tall');
  await reads(control('Differences').locator('tr'), 'Σ storeys1821+3');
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

onLots('roofs are fitted to a chosen surface', async () => {
  sql(`CREATE TABLE p.level AS SELECT ST_AddBand(ST_MakeEmptyRaster(100, 70, 531990, 4555025, 0.5, -0.5, 0, 0, 32629), '32BF'::text, 20) AS rast;
       CREATE TABLE p.laser AS SELECT pg3d_raise(rast, ST_Collect(ARRAY(SELECT geom FROM lots)), 13) AS rast FROM p.level`);
  await visit('terrain/p.laser');
  await visit('source/public.lots');
  await press('Roofs from a surface…');
  await control('Surface', dialog).selectOption('p.laser');
  await control('Ground', dialog).selectOption('p.level');
  await confirm('Preview');
  await holds(control('surface'), 'p.laser');
  await reads(status, /^2 rows · /);
  await press('Generate…');
  await generateNow();
  assert.equal(sql('SELECT DISTINCT round(base), round(top) FROM p.v1_objects'), '20|33');
});
