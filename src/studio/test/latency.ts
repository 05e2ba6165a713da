// Times the preview of 50 buildings with context and ground, from the last key to the new city being in the scene.
// `make bench-studio` runs it on the demo's tables.
import { sql, startStudio } from './server';
import { browser, confirm, drawn, editor, page, press, see } from './session';

const ROUNDS = 11;

const PHASES = ['in all', 'to ask', 'in the database', 'to transfer', 'to read the GLB'];

/** Types a space at the end of the text, and times the PHASES. The page keeps the time, since asking it is slow. */
async function retype(): Promise<number[]> {
  const timed = await page.evaluateHandle(() => ({
    taken: new Promise<number[]>((resolve) => {
      let typed = 0;
      performance.clearResourceTimings();
      addEventListener('keydown', ({ timeStamp }) => (typed = timeStamp), { once: true, capture: true });
      const report = () => {
        const now = performance.now();
        const calls = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
        const call = calls.find(({ name }) => name.endsWith('pg3d_preview'));
        const { startTime: asked = NaN, responseStart: answered = NaN, responseEnd: got = NaN } = call ?? {};
        resolve([now - typed, asked - typed, answered - asked, got - answered, now - got]);
      };
      new MutationObserver(report).observe(document.querySelector('.chip.status') ?? document, {
        childList: true,
      });
    }),
  }));
  await page.keyboard.press('Space');
  const taken = await timed.evaluate(({ taken }) => taken);
  await drawn();
  await page.waitForTimeout(2000); // drawing in software would slow the next round
  return taken;
}

async function measure(name: string, basis: string, attributes: Record<string, string> = {}): Promise<void> {
  await press('New rule set');
  await page.getByLabel('Start from').selectOption(basis);
  await confirm('Create', { Name: name });
  await page.getByRole('heading', { name }).waitFor();
  await page.getByLabel('(the ground)').waitFor();
  for (const [attribute, value] of Object.entries(attributes))
    await page.getByLabel(attribute, { exact: true }).fill(value);
  await editor.press('Control+End');
  await page.waitForTimeout(3000);
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS) rounds.push(await retype());
  const medians = PHASES.map((phase, i) => {
    const times = rounds.map((round) => Math.round(round[i] ?? NaN)).sort((a, b) => a - b);
    return `${times[ROUNDS >> 1] ?? NaN} ms ${phase}`;
  });
  const shown = (await page.locator('.chip.status').innerText()).replace(/ · [\d,]+ ms/, '');
  console.log(`${name} (${shown}): ${medians.join(', ')}`);
}

sql(`SELECT pg3d_create_project('latency')`);
const studio = await startStudio();
await page.goto(`${studio.address}#latency`);
await see('Write rules');
await measure('starter', 'building');
await measure('osm_lod2', ':osm_buildings');
await measure('osm_lod3', ':osm_buildings', { lod: '3' });
await browser.close();
await studio.stop();
