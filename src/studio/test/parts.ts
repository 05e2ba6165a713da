// Renaming and deleting parts that others depend on.
import assert from 'node:assert/strict';
import { sql, until } from './server';
import { confirm, control, dialog, editor, page, press, reads, see, side } from './session';
import { inBoth, remove, setFew, setRules, visit } from './towns';

const generations = () => sql(`SELECT string_agg(name, ' ' ORDER BY name) FROM p.pg3d_generations`);

inBoth('deleting names what depends on a part, and renaming carries it along', async (town) => {
  setFew(town);
  sql(`SELECT pg3d_set_texture('p', 'spots', pg3d_noise_texture(8)), pg3d_set_model('p', 'weed', pg3d_plant_model('F', 1)),
              pg3d_create_terrain('p', 'hills', ST_Expand(geom, 50), 10), pg3d_create_terrain('p', 'sculpted', geom, 5),
              pg3d_set_boundary('p', 'site', geom) FROM p.pg3d_boundaries`);
  for (const [name, steps, boundary] of [
    ['textured', 'setTexture(@t_spots)', 'few'],
    ['planted', 'insert(@m_weed)', 'few'],
    ['hilly', "placePolygonOnSurface('p.hills')", 'few'],
    ['bounded', '', 'site'],
    ['plain', '', 'few'],
  ] as const) {
    setRules(`${name}_rules`, `Lot --> ${steps} Done;`);
    sql(
      `SELECT pg3d_generate('p', '${name}', '${name}_rules', source => '${town.table}', boundary => '${boundary}', store => 'shapes')`,
    );
  }

  await visit('texture/spots');
  await press('Rename…');
  await confirm('Rename', { Name: 'red spots' });
  await see('setTexture(@t_red_spots)');
  assert.match(sql(`SELECT source FROM p.pg3d_rules WHERE name = 'textured_rules'`), /@t_red_spots/);
  await remove(/^textured$/, /^textured_rules$/);
  for (const [place, generation] of [
    ['model/weed', /^planted$/],
    ['terrain/p.hills', /^hilly$/],
    ['boundary/site', /^bounded$/],
  ] as const) {
    await visit(place);
    await remove(generation, 'are deleted with it');
  }
  assert.equal(generations(), 'plain');

  await visit('rules/plain_rules');
  await remove(/^plain$/, 'stay');
  await visit('generation/plain');
  await press('Generate again…');
  await see('rule set plain_rules, which the project no longer has', dialog);
  assert.equal(await dialog.getByLabel('Replace').isChecked(), false);
  assert.notEqual(await control('Name', dialog).inputValue(), 'plain');
  await confirm('Cancel');
  await press('Rename…');
  await confirm('Rename', { Name: 'kept' });
  await page.getByRole('heading', { name: 'kept' }).waitFor();
  await press('plain_rules', side);
  await confirm('Restore it');
  await reads(editor, 'Done');

  await visit();
  await remove(/^sculpted$/, /^kept$/, /plain_rules/);
  await until(`to_regnamespace('p') IS NULL`);
  await page.goto('about:blank');
});
