// `pg3d studio` on a port of its own, and a browser to drive its page.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium, type Locator } from 'playwright-core';

const PATIENCE_MS = 120000; // WebGL runs in software

/** The test server trusts its users, so this is only something for the studio to keep to itself. */
export const PASSWORD = 'correct-horse-battery';

export function sql(query: string, database = process.env.PGDATABASE ?? 'postgres'): string {
  const options = ['-qXAt', '-v', 'ON_ERROR_STOP=1', '-c', 'SET client_min_messages = warning'];
  return execFileSync('psql', [...options, '-d', database, '-c', query], { encoding: 'utf8' }).trim();
}

export async function until(condition: string): Promise<void> {
  for (const began = Date.now(); sql(`SELECT ${condition}`) !== 't';) {
    assert.ok(Date.now() - began < PATIENCE_MS, `never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

export async function startStudio(port = '0'): Promise<{ address: string; stop: () => Promise<unknown> }> {
  const env = { ...process.env, PGPASSWORD: PASSWORD };
  const studio = spawn('build/pg3d', ['studio', '--listen', port], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(studio, 'exit');
  process.on('exit', () => studio.kill());
  const printed = await Promise.race([once(studio.stdout, 'data'), ended]);
  assert.equal(studio.exitCode, null, 'pg3d studio did not start');
  return { address: String(printed).trim(), stop: () => (studio.kill(), ended) };
}

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  args: ['--enable-unsafe-swiftshader'],
});
export const page = await browser.newPage({ viewport: { width: 1000, height: 620 } });
page.setDefaultTimeout(PATIENCE_MS);

export const dialog = page.getByRole('dialog');
export const editor = page.getByLabel('Rule text');
export const card = page.getByLabel('Picked face');
export const press = (name: string, within = page.locator('body')) =>
  within.getByRole('button', { name, exact: true }).click();
export const see = (text: string | RegExp, within = page.locator('body')) =>
  within.getByText(text).first().waitFor();
export const open = (name: string) => page.getByRole('navigation').getByTitle(name, { exact: true }).click();

export async function confirm(label: string, fields: Record<string, string> = {}): Promise<void> {
  for (const [name, value] of Object.entries(fields))
    await dialog.getByLabel(name, { exact: true }).fill(value);
  await press(label, dialog);
  await dialog.waitFor({ state: 'detached' });
}

export async function write(text: string): Promise<void> {
  await editor.press('Control+a');
  await page.keyboard.insertText(text);
}

export async function clickAt(target: Locator, x: number, y: number): Promise<void> {
  const box = await target.boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + box.width / 2 + x, box.y + box.height / 2 + y);
}

/** Until the page has drawn what it had to. */
export async function drawn(): Promise<void> {
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
}
