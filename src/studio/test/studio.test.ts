// The studio in real browsers. `make test-studio` gives it a server whose database holds the demo town.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import './answers';
import './editing';
import './files';
import './firefox';
import './generating';
import './journey';
import './land';
import './parts';
import './previewing';
import { stopStudios } from './server';
import { browser, page } from './session';
import { runInTowns } from './towns';

const thrown: string[] = [];
page.on('pageerror', (error) => thrown.push(error.stack ?? error.message));

runInTowns();
void test('the page threw nothing', () => assert.deepEqual(thrown, []));
after(async () => {
  await browser.close();
  await stopStudios();
});
