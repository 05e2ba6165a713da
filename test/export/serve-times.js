// Times a running `pg3d serve`: each of its tiles once, and then many requests for tiles that it has cached.
// Usage: node serve-times.js http://127.0.0.1:7434/GENERATION/ [REQUESTS]
import http from 'node:http';

const [base, requests = '4000'] = process.argv.slice(2);
const agent = new http.Agent({ keepAlive: true });
const tiles = Object.keys((await (await fetch(`${base}tileset.json`)).json()).extras.files).filter((path) => path.endsWith('.glb'));

/** @type {(path: string, headers?: object) => Promise<number>} Milliseconds. */
const get = (path, headers) => new Promise((done, fail) => {
  const began = performance.now();
  http.get(base + path, { agent, headers }, (answer) =>
    answer.resume().on('end', () => (answer.statusCode === 200 ? done(performance.now() - began) : fail(new Error(path))))).on('error', fail);
});

const times = {};
for (const path of tiles) (times[path[6]] ??= []).push(await get(path));
for (const [level, all] of Object.entries(times))
  console.log(`level ${level}: ${all.length} tiles, median ${all.sort((a, b) => a - b)[all.length >> 1].toFixed(1)} ms`);

let asked = 0;
const began = performance.now();
await Promise.all(Array.from({ length: 32 }, async () => {
  while (asked < Number(requests)) await get(tiles[asked++ % tiles.length], { 'Accept-Encoding': 'gzip' });
}));
if (asked) console.log(`${Math.round((asked * 1000) / (performance.now() - began))} tiles a second, to 32 clients`);
