// `npm run bench` runs every benchmark; `npm run bench -- NAME…` runs those named.
import { cpus } from 'node:os';
import { hook } from './hook.ts';
import { type Figure, printFigures } from './measure.ts';

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = { hook };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}. Medians.`);
for (const name of names) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}.`);
  printFigures(name, await benchmark());
}
