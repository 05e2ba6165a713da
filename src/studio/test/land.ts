// Terrain, boundaries and streets.
import assert from 'node:assert/strict';
import { sql, until, withoutDatabase } from './server';
import {
  clickAt,
  confirm,
  control,
  drag,
  drawn,
  holds,
  isRed,
  open,
  page,
  press,
  reads,
  scene,
  see,
  shows,
  status,
  tick,
  toNextView,
  viewer,
} from './session';
import { generateNow, inBoth, visit } from './towns';

const plan = page.getByLabel('Plan', { exact: true });

async function drawTriangle(name: string): Promise<void> {
  await press('New boundary');
  await toNextView(() => confirm('Draw', { Name: name }));
  await see('Drag to pan');
  for (const [x, y] of [
    [-150, -120],
    [150, -120],
    [0, 150],
  ] as const)
    await clickAt(plan, x, y);
  await see(/^Area [\d,]+ m²/);
}

inBoth('strokes shape a terrain, wait for the database, and can be undone', async () => {
  await press('New terrain');
  await confirm('Generate', { 'Cell (m)': '4' });
  await reads(status, 'heights');
  sql('CREATE TABLE p.before AS SELECT ST_DumpValues(rast, 1) AS cells FROM p.terrain');
  const changes = `FROM p.terrain, p.before, unnest(ST_DumpValues(rast, 1), cells) c (now, was) WHERE now <> was`;
  const stroke = () => drawn().then(() => drag(scene, [-90, 0], [90, 0]));
  const undo = async () => {
    await press('Undo');
    await until(`count(*) = 0 ${changes}`);
  };
  for (const [tool, effect] of [
    ['Raise', 'min(now - was) > 0 AND count(*) FILTER (WHERE now - was > 8) > 10'],
    ['Lower', 'max(now - was) < 0 AND count(*) FILTER (WHERE now - was < -8) > 10'],
  ] as const) {
    await press(tool);
    await stroke();
    await until(`${effect} ${changes}`);
    await undo();
  }
  await press('Smooth');
  await withoutDatabase(async () => {
    await stroke();
    await reads(status, 'waits for the database');
  });
  await until(`count(*) > 10 AND max(abs(now - was)) < 8 ${changes}`);
  await undo();
});

inBoth('a city stands on the project’s own terrain, which is drawn under it', async ({ table }) => {
  sql(
    `SELECT pg3d_create_terrain('p', 'terrain', ST_SetSRID(ST_Expand(ST_Extent(geom), 400), 32629), 2, relief => 60) FROM ${table}`,
  );
  await visit('terrain/p.terrain');
  await visit('rules/extrude');
  await control('ground').fill('p.terrain');
  await control('ground').press('Enter');
  await tick('(the ground)', viewer).waitFor();
  await visit();
  await press('Generate…');
  await generateNow();
  await tick('(the ground)', viewer).waitFor();
  assert.equal(
    sql(
      `SELECT bool_and(base > 1 AND abs(base - ST_Value(rast, ST_PointOnSurface(geom))) < 8) FROM p.v1_objects, p.terrain`,
    ),
    't',
  );
});

inBoth(
  'drawn corners outlive a change of plan and going back, under a name that rules can use',
  async ({ table }) => {
    sql(`CREATE TABLE p.degrees AS SELECT ST_Transform(geom, 4326) AS geom FROM ${table}`);
    await visit('source/p.degrees');
    await visit();
    await drawTriangle('old town');
    const area = await page.locator('output').first().innerText();
    await toNextView(() => control('Plan of').selectOption('p.degrees'));
    await holds(control('Plan of'), 'p.degrees');
    await page.goBack();
    await see('Write rules');
    await open('old_town');
    await see(area);
    await see('@b_old_town');
    await toNextView(() => press('Save'));
    await until(
      `count(*) = 1 FROM p.pg3d_boundaries WHERE name = 'old_town' AND ST_SRID(geom) = 4326 AND ST_NPoints(geom) = 4`,
    );
    assert.equal(
      sql(
        `SELECT count(*) > 0 FROM ${table} t, p.pg3d_boundaries b WHERE ST_Intersects(ST_Transform(t.geom, 4326), b.geom)`,
      ),
      't',
    );
  },
);

inBoth('streets grow in a drawn boundary', async ({ table }) => {
  sql(`CREATE TABLE p.site_buildings AS SELECT ST_Expand(geom, 400) AS geom FROM ${table} LIMIT 1`);
  await visit('source/p.site_buildings');
  await drawTriangle('new');
  await toNextView(() => press('Save'));
  await press('Grow streets…');
  await confirm('Grow', { 'Spacing (m)': '60' });
  await page.getByRole('heading', { name: 'new_roads' }).waitFor();
  assert.equal(
    sql(
      `SELECT count(*) > 10 AND bool_and(ST_Within(r.geom, b.geom)) FROM p.new_roads r, p.pg3d_boundaries b`,
    ),
    't',
  );
  await press('See it in 3D');
  await reads(status, /^\d\d+ rows · [\d,]+ polygons/);
  await visit('source/p.new_blocks');
  await press('Build houses…');
  await confirm('Create');
  await reads(status, /^\d+ rows · [\d,]{3,} polygons/);
  await shows(isRed);
});
