// The main path in Firefox, driven over WebDriver BiDi: from a table to a preview, a city and its export.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { test } from 'node:test';
import { launch, type Page } from 'puppeteer-core';
import { createDatabase, createLots, eventually, PATIENCE_MS, program, sql, startStudio } from './server';

async function mainPath(page: Page, downloads: string): Promise<void> {
  // Puppeteer's locators and waitForFunction call Function(), which the page's policy denies them in Firefox 140.
  const click = (selector: string) =>
    eventually(
      () =>
        page.click(selector).then(
          () => true,
          () => false,
        ),
      `${selector} is clicked`,
    );
  const press = (name: string, within = '') =>
    click(`::-p-xpath(${within}//button[not(@disabled)][. = "${name}" or @aria-label = "${name}"])`);
  const see = (text: string) =>
    eventually(
      () => page.evaluate((text) => document.body.innerText.includes(text), text),
      `"${text}" shows`,
    );
  const retype = async (selector: string, text: string) => {
    await click(selector);
    await page.keyboard.down('Control');
    await page.keyboard.press('a');
    await page.keyboard.up('Control');
    await page.keyboard.type(text);
  };
  await press('Create a project');
  await press('Create', '//dialog');
  await press('See lots in 3D');
  await see('2 rows · 14 polygons');

  await press('New rule set');
  await retype('dialog input', 'house');
  await press('Create', '//dialog');
  await see('Type, and the city follows');
  await retype('.cm-content', 'Lot --> extrude(40) roofHip(30) Block;');
  await press('Generate…');
  await press('Generate', '//dialog');
  await see('Click a face');
  assert.ok(Number(sql('SELECT max(top) FROM city.v1_objects')) > 40);

  // The middle of the view may be the gap between the two towers.
  const box = await (await page.$('canvas'))?.boundingBox();
  assert.ok(box);
  await eventually(async () => {
    await page.mouse.click(box.x + box.width / 2 - 50, box.y + box.height / 2);
    return page.waitForSelector('.card:not([hidden])', { timeout: PATIENCE_MS / 20 }).catch(() => false);
  }, 'a face is picked');
  await see('house, line 1');
  await press('Export…');
  await press('Download', '//dialog');
  const size = Number(sql(`SELECT length(content) FROM pg3d_export('city', 'v1', 'glb')`));
  const file = `${downloads}/v1.glb`;
  await eventually(() => existsSync(file) && readFileSync(file).length === size, 'the export is downloaded');
}

/** Firefox has no WebGL without an X server, even when it is headless. */
async function startDisplay(): Promise<{ name: string; stop: () => void }> {
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const stop = () => server.kill();
  process.on('exit', stop);
  const printed = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  assert.equal(server.exitCode, null, 'Xvfb did not start');
  return { name: `:${String(printed).trim()}`, stop };
}

void test('the main path runs in Firefox', async () => {
  createDatabase('fox');
  createLots();
  const [studio, downloads] = [await startStudio(), mkdtempSync(`${tmpdir()}/pg3d-downloads-`)];
  const display = await startDisplay();
  const browser = await launch({
    env: { ...process.env, DISPLAY: display.name },
    browser: 'firefox',
    executablePath: program('firefox-esr', 'FIREFOX'),
    defaultViewport: { width: 1000, height: 620 },
    timeout: PATIENCE_MS,
    extraPrefsFirefox: {
      'webgl.force-enabled': true,
      'browser.download.folderList': 2,
      'browser.download.dir': downloads,
    },
  });
  try {
    const page = await browser.newPage();
    const thrown: unknown[] = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => thrown.push(error));
    await page.goto(studio.address);
    await mainPath(page, downloads).catch(async (error: unknown) => {
      await page.screenshot({ path: 'build/studio-failed-firefox.png' });
      throw error;
    });
    assert.deepEqual(thrown, []);
  } finally {
    await browser.close();
    display.stop();
    await studio.stop();
    rmSync(downloads, { recursive: true });
  }
});
