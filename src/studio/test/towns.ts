// Tests that run on the tutorial's two lots and on the demo town, each in a new project `p`.
import { test } from 'node:test';
import { createDatabase, createLots, sql, startStudio } from './server';
import { confirm, dialog, editor, page, press, reads, see, status, toNextView } from './session';

export interface Town {
  database: string;
  /** Of its buildings, which have the columns `id` and `geom`. */
  table: string;
}

type Run = (town: Town) => Promise<void>;

const LOTS: Town = { database: 'tutorial', table: 'lots' };
const DEMO: Town = { database: 'postgres', table: 'buildings' };
const cases: { name: string; run: Run }[] = [];
const studios = new Map<Town, Awaited<ReturnType<typeof startStudio>>>();
let address = '';

export const inBoth = (name: string, run: Run) => cases.push({ name, run });

export const RED = "Lot --> color('#ff0000') extrude(6) Block;";

export function rowsIn({ table }: Town): number {
  return Number(sql(`SELECT count(*) FROM ${table}`));
}

export function urlOf(place = ''): string {
  return `${address}#p${place && `/${place}`}`;
}

/** The page learns of what SQL has changed when its window gets the focus. */
export function focus(): Promise<unknown> {
  return page.evaluate(() => dispatchEvent(new Event('focus')));
}

export async function visit(place = ''): Promise<void> {
  await focus();
  if (place) await page.locator(`nav a[href="#p/${place}"]`).waitFor({ state: 'attached' });
  await page.goto(urlOf(place));
  const name = place.split('/')[1]?.split('.').at(-1) ?? 'p';
  await page.locator('main[aria-busy="false"]').getByRole('heading', { name, exact: true }).waitFor();
}

/** Makes the project anew behind the page's back. */
export async function renew(): Promise<void> {
  const open = page.url().startsWith(address);
  if (open) await page.goto(urlOf());
  sql(`DROP SCHEMA IF EXISTS p CASCADE; SELECT pg3d_create_project('p')`);
  await Promise.all([page.waitForRequest(/pg3d_builtins/), open ? focus() : page.goto(urlOf())]);
  await page.locator('main[aria-busy="false"]').getByRole('heading', { name: 'p', exact: true }).waitFor();
}

export function setRules(name: string, text: string): void {
  sql(`SELECT pg3d_set_rules('p', '${name}', $text$${text}$text$)`);
}

export async function edit(name: string, text: string): Promise<void> {
  setRules(name, text);
  await visit(`rules/${name}`);
  await editor.waitFor();
  await reads(status, 'polygon');
}

export async function generated(name: string, rules: string, more: string): Promise<void> {
  sql(`SELECT pg3d_generate('p', '${name}', '${rules}', store => 'shapes', ${more})`);
  await visit(`generation/${name}`);
  await see('Click a face');
}

/** With the dialog as it is, which must be open. Returns the arguments that the database recorded. */
export async function generateNow(name = 'v1'): Promise<Record<string, unknown>> {
  await dialog.getByLabel('Store', { exact: true }).selectOption('shapes');
  await toNextView(() => confirm('Generate', { Name: name }));
  await page.getByRole('heading', { name, exact: true }).waitFor();
  return JSON.parse(sql(`SELECT arguments FROM p.pg3d_generations WHERE name = '${name}'`)) as Record<
    string,
    unknown
  >;
}

/** A boundary `few` around at most six buildings. */
export function setFew({ table }: Town): void {
  sql(
    `SELECT pg3d_set_boundary('p', 'few', ST_Buffer(pg3d_sample_area('${table}', rows => 6)::geometry, 0.01))`,
  );
}

export async function remove(...named: (string | RegExp)[]): Promise<void> {
  await press('Delete');
  for (const words of named) await see(words, dialog);
  await confirm('Delete');
  await see(/^(Write rules|Turn map tables)/);
}

async function enter(town: Town): Promise<void> {
  process.env.PGDATABASE = town.database;
  if (!studios.has(town) && town === LOTS) {
    createDatabase(town.database);
    createLots();
  }
  const studio = studios.get(town) ?? (await startStudio());
  studios.set(town, studio);
  ({ address } = studio);
  await renew();
}

/** The page is kept from one test to the next, since compiling its shaders is slow. */
export function runInTowns(): void {
  for (const town of [LOTS, DEMO])
    for (const { name, run } of cases)
      void test(`${town.table}: ${name}`, async () => {
        try {
          await enter(town);
          await run(town);
          if (page.url().startsWith(address)) await page.goto(urlOf()); // so that nothing goes on drawing
          await page.locator('.toast').evaluateAll((all) => all.forEach((toast) => toast.remove()));
        } catch (error) {
          await page.screenshot({
            path: `build/studio-failed-${town.table}-${name.replace(/\W+/g, '-').slice(0, 30)}.png`,
          });
          await page.goto('about:blank');
          throw error;
        }
      });
}
