// Unites pairs of extruded outlines with Manifold, prints the time as psql would, and writes each volume.
// Usage: node manifold.js LABEL PAIRS VOLUMES. A line of PAIRS is [id, rings, rings], near the origin.
import { readFileSync, writeFileSync } from 'node:fs';
import load from 'manifold-3d';

const [label, input, output] = process.argv.slice(2);
const library = await load();
library.setup();

/** @type {(rings: number[][][], base: number) => import('manifold-3d').Manifold} */
function prism(rings, base) {
  const solid = library.Manifold.extrude(
    rings.map((ring) => ring.slice(1)),
    10,
  ).translate([0, 0, base]);
  solid.numTri(); // it works lazily
  return solid;
}

const pairs = readFileSync(input, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map(([id, a, b]) => ({ id, a: prism(a, 0), b: prism(b, 4) }));

const start = performance.now();
const volumes = pairs.map(({ id, a, b }) => {
  const united = a.add(b);
  const volume = united.volume();
  united.delete();
  return `${id}\t${volume}\n`;
});
console.log(`@${label}\nTime: ${performance.now() - start} ms`);
writeFileSync(output, volumes.join(''));
