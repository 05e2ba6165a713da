// Files that are dropped on the page.
import assert from 'node:assert/strict';
import { deflateSync, gzipSync } from 'node:zlib';
import { sql } from './server';
import { confirm, drop, isBlue, isRed, page, press, reads, see, shows, status } from './session';
import { edit, inBoth, RED, setFew, setRules } from './towns';

/** A PNG of one pixel. */
function image(...colour: number[]): Buffer {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    // Debian's Node has no crc32, but gzip ends with the same sum.
    return [word(data.length), body, gzipSync(body).subarray(-8, -4).reverse()];
  };
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    ...chunk('IHDR', Buffer.from('00000001000000010802000000', 'hex')),
    ...chunk('IDAT', deflateSync(Buffer.from([0, ...colour]))),
    ...chunk('IEND', Buffer.alloc(0)),
  ]);
}

inBoth(
  'a good file loads beside a bad one, under a name that rules can use, and shows when it is replaced',
  async () => {
    await drop({
      'broken.png': Buffer.from('no image'),
      'notes.txt': Buffer.from('x'),
      'roof m².png': image(255, 0, 0),
    });
    await see(/^broken.png was not added/);
    await see(/^notes.txt was not added/);
    await see('setTexture(@t_roof_m2)');
    await edit('house', 'Lot --> extrude(6) setTexture(@t_roof_m2) Block;');
    await shows(isRed);
    await drop({ 'roof m².png': image(0, 0, 255) });
    await confirm('Replace');
    await shows(isBlue);
  },
);

inBoth('a dropped city model becomes a table, which is seen as it is', async (town) => {
  setFew(town);
  setRules('house', RED);
  const [rows = '', polygons = ''] = sql(
    `SELECT features, polygons FROM pg3d_generate('p', 'v1', 'house', source => '${town.table}', boundary => 'few')`,
  ).split('|');
  const model = sql(`SELECT convert_from(content, 'UTF8') FROM pg3d_export('p', 'v1', 'cityjson')`);
  try {
    await drop({ 'Old Town.city.json': Buffer.from(model) });
    await confirm('Import');
    await page.getByRole('heading', { name: 'old_town' }).waitFor();
    assert.equal(sql('SELECT count(*) FROM old_town'), rows);
    await press('See it in 3D');
    await page.getByRole('heading', { name: 'as_is' }).waitFor();
    await reads(status, new RegExp(`^${rows} rows · ${polygons} polygons`));
    await shows(isRed);
  } finally {
    sql('DROP TABLE IF EXISTS old_town');
  }
});
