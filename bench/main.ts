// `npm run bench` runs every benchmark but `million`; `npm run bench -- NAME…` runs those named.
import { cpus } from 'node:os';
import { consolePage } from './console.ts';
import { crowd, memory, million } from './daemon.ts';
import { guard, provider, redaction } from './engine.ts';
import { fleet } from './fleet.ts';
import { growth } from './growth.ts';
import { hook } from './hook.ts';
import { claude, hosts, plugin } from './hosts.ts';
import { kernel } from './kernel.ts';
import { kubernetes } from './kubernetes.ts';
import { type Figure, printFigures } from './measure.ts';
import { validate } from './validate.ts';
import { replay, verbs } from './verbs.ts';

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  hook,
  claude,
  hosts,
  plugin,
  provider,
  guard,
  redaction,
  replay,
  verbs,
  validate,
  kernel,
  fleet,
  console: consolePage,
  kubernetes,
  growth,
  crowd,
  memory,
  million,
};

const names =
  process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS).filter((name) => name !== 'million');
console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}. Medians.`);
for (const name of names) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}.`);
  printFigures(name, await benchmark());
}
