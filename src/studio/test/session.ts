// A browser, and ways to drive the studio's page in it.
import assert from 'node:assert/strict';
import { chromium, type Locator } from 'playwright-core';
import { eventually, PATIENCE_MS, program } from './server';

export const browser = await chromium.launch({
  executablePath: program('chromium', 'CHROMIUM'),
  args: ['--enable-unsafe-swiftshader'],
});
// Pixels and shadows are slow in software.
export const context = await browser.newContext({
  viewport: { width: 1000, height: 620 },
  deviceScaleFactor: 0.5,
});
context.setDefaultTimeout(PATIENCE_MS);
await context.addInitScript(() => location.port && (localStorage.shadows ??= 'false') !== '');
export const page = await context.newPage();

export const scene = page.getByLabel('3D view');
export const status = page.locator('.chip.status');
export const side = page.locator('.side');
export const control = (label: string, within = page.locator('main')) =>
  within.locator(`[aria-label="${label}"]`);
export const tick = (name: string, within: Locator) => within.getByRole('checkbox', { name, exact: true });
export const viewer = page.locator('.viewer');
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

/** A view stays until the next is ready, and may have much the same in it. */
export async function toNextView(action: () => Promise<unknown>): Promise<void> {
  const view = await page.locator('main > *').elementHandle();
  await action();
  await eventually(() => view?.evaluate(({ isConnected }) => !isConnected), 'the next view is shown');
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

export async function drag(target: Locator, from: [number, number], to: [number, number]): Promise<void> {
  const box = await target.boundingBox();
  assert.ok(box);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.move(x + from[0], y + from[1]);
  await page.mouse.down();
  await page.mouse.move(x + to[0], y + to[1], { steps: 3 });
  await page.mouse.up();
}

export async function drop(files: Record<string, Buffer>): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (all) => {
      const transfer = new DataTransfer();
      for (const [name, text] of all)
        transfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, bytes.toString('base64')] as const),
  );
  await page.dispatchEvent('main', 'drop', { dataTransfer });
}

export type Pixel = [red: number, green: number, blue: number];

/** A grid of the 3D view's pixels, in rows from the top, without the controls over it. */
export async function pixels(columns = 80, rows = 60): Promise<Pixel[]> {
  await drawn();
  const picture = await scene.screenshot({ style: '.corner, .card, .toasts { display: none !important }' });
  const bytes = await page.evaluate(
    async ([text, width, height]) => {
      const image = await createImageBitmap(
        new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]),
      );
      const pen = new OffscreenCanvas(width, height).getContext('2d');
      if (pen) pen.imageSmoothingEnabled = false;
      pen?.drawImage(image, 0, 0, width, height);
      return [...(pen?.getImageData(0, 0, width, height).data ?? [])];
    },
    [picture.toString('base64'), columns, rows] as const,
  );
  return Array.from({ length: columns * rows }, (_, i) => bytes.slice(i * 4, i * 4 + 3) as Pixel);
}

export const isRed = ([red, green, blue]: Pixel) => red > 1.8 * green && red > 1.8 * blue;
export const isBlue = ([red, green, blue]: Pixel) => blue > 1.5 * red && blue > 1.3 * green;

/** Waits until so much of the view has such a colour, and returns a spot of it that no control covers, from the middle. */
export async function shows(
  colour: (pixel: Pixel) => boolean,
  least = 0.004,
): Promise<[x: number, y: number]> {
  let grid: boolean[] = [];
  const enough = async () =>
    (grid = (await pixels()).map(colour)).filter(Boolean).length >= least * grid.length;
  await eventually(enough, `${colour.name} in view`);
  const depth = (i: number) =>
    grid[i] ? [-81, -80, -79, -1, 1, 79, 80, 81].filter((step) => grid[i + step]).length : -1;
  const cells = [...grid.keys()].filter((i) => grid[i]).sort((a, b) => depth(b) - depth(a));
  return scene.evaluate((canvas, cells): [number, number] => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const spots = cells.map(
      (i) => [(((i % 80) + 0.5) / 80) * width, ((Math.floor(i / 80) + 0.5) / 60) * height] as const,
    );
    const [x = NaN, y = NaN] =
      spots.find(([x, y]) => document.elementFromPoint(left + x, top + y) === canvas) ?? [];
    return [x - width / 2, y - height / 2];
  }, cells);
}

export function reads(target: Locator, text: string | RegExp): Promise<void> {
  return target.filter({ hasText: text }).first().waitFor();
}

export function holds(input: Locator, value: string): Promise<void> {
  return eventually(async () => (await input.inputValue()) === value, `a control holds ${value}`);
}
