// Typing, drafts and saving.
import assert from 'node:assert/strict';
import { eventually, sql, until } from './server';
import { confirm, context, dialog, editor, open, page, press, reads, see, write } from './session';
import { edit, focus, inBoth, RED, remove, renew, setRules, urlOf, visit } from './towns';

const text = () => editor.locator('.cm-line').allTextContents();

inBoth('each tab keeps its own text, which outlives its rule set but not its project', async () => {
  await edit('house', RED);
  await write('// First');
  const other = await context.newPage();
  await other.goto(urlOf('rules/house'));
  const theirs = other.getByLabel('Rule text');
  await reads(theirs, RED);
  await theirs.fill('// Second');
  await other.getByRole('button', { name: 'Save' }).click();
  await until(`source = '// Second' FROM p.pg3d_rules`);
  await theirs.fill('// Third');
  await see('Another tab has unsaved text');
  await other.close();
  await visit();
  await open('house');
  await reads(editor, '// First');
  await page.reload();
  await reads(editor, '// First');

  await visit();
  sql(`SELECT pg3d_drop_rules('p', 'house')`);
  await focus();
  await page.getByRole('main').getByRole('button', { name: 'house' }).waitFor({ state: 'detached' });
  await open('house');
  await reads(editor, '// First');
  await press('Save');
  await until(`count(*) = 1 FROM p.pg3d_rules WHERE source = '// First'`);
  await page.getByRole('button', { name: 'Rename…' }).waitFor();
  await press('Use it');
  await reads(editor, '// Third');

  await renew();
  await edit('house', RED);
  assert.deepEqual(await text(), [RED]);
  await write('// Fourth');
  await visit();
  await remove(/^Unsaved text/);
  await eventually(
    () => page.evaluate(() => !JSON.stringify(localStorage).includes('Fourth')),
    'the draft is gone',
  );
  await page.goto('about:blank');
});

inBoth('Enter ends a line, unless a completion was chosen', async () => {
  await edit('house', RED);
  const listed = () => page.locator('.cm-tooltip-autocomplete [aria-selected]').waitFor();
  for (const line of ['Lot --> STOC 50% A 50% B ENDSTO', 'Lot --> Roof']) {
    await write('');
    await page.keyboard.insertText(line.slice(0, -1));
    await page.keyboard.type(line.slice(-1));
    await listed();
    await page.keyboard.press('Enter');
    assert.deepEqual(await text(), [line, '']);
  }
  await write('Lot --> roofGabl');
  await page.keyboard.press('Control+Space');
  await listed();
  await page.keyboard.press('Tab');
  assert.deepEqual(await text(), ['Lot --> roofGable']);
});

inBoth('saving twice quickly saves, and a real conflict marks what differs', async () => {
  await edit('house', RED);
  let release: (value?: unknown) => void = () => undefined;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/pg3d_save_rules/, (route) => released.then(() => route.continue()), { times: 1 });
  await write('A --> B;');
  await page.keyboard.press('Control+s');
  await write('A --> C;');
  await page.keyboard.press('Control+s');
  await page.keyboard.press('Control+s');
  release();
  await until(`source = 'A --> C;' FROM p.pg3d_rules`);
  await page.getByRole('button', { name: 'Save', disabled: true }).waitFor();
  assert.equal(await dialog.count(), 0);

  setRules('house', 'Newer --> A;');
  await focus();
  await reads(editor, 'Newer');
  await write('Mine --> A;');
  setRules('house', 'Same --> A;\nTheirs --> B;');
  await write('Same --> A;\nMine --> B;');
  await press('Save');
  await reads(dialog.locator('.cm-deletedChunk'), 'Theirs');
  assert.deepEqual(await dialog.locator('.cm-changedLine').allTextContents(), ['Mine --> B;']);
  await confirm('Cancel');
});

inBoth('a narrow window shows every button, and the tree on demand', async () => {
  await page.setViewportSize({ width: 420, height: 700 });
  try {
    await page.getByRole('button', { name: 'Project', exact: true }).click();
    await press('New rule set');
    await confirm('Create', { Name: 'a_rule_set_with_a_long_name' });
    await editor.waitFor();
    for (const name of ['Save', 'Generate…', 'Delete', 'Fit']) {
      const box = await page.getByRole('button', { name, exact: true }).boundingBox();
      assert.ok(box && box.x >= 0 && box.x + box.width <= 420 && box.y + box.height <= 700, name);
    }
  } finally {
    await page.setViewportSize({ width: 1000, height: 620 });
  }
});
