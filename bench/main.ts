// `npm run bench` runs every benchmark but `million`; `npm run bench -- NAME…` runs those named.
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { type Figure, printFigures } from './measure.ts';

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  hook: async () => (await import('./hook.ts')).hook(),
  claude: async () => (await import('./hosts.ts')).claude(),
  hosts: async () => (await import('./hosts.ts')).hosts(),
  plugin: async () => (await import('./hosts.ts')).plugin(),
  provider: async () => (await import('./engine.ts')).provider(),
  guard: async () => (await import('./engine.ts')).guard(),
  redaction: async () => (await import('./engine.ts')).redaction(),
  replay: async () => (await import('./verbs.ts')).replay(),
  verbs: async () => (await import('./verbs.ts')).verbs(),
  validate: async () => (await import('./validate.ts')).validate(),
  kernel: async () => (await import('./kernel.ts')).kernel(),
  fleet: async () => (await import('./fleet.ts')).fleet(),
  console: async () => (await import('./console.ts')).consolePage(),
  kubernetes: async () => (await import('./kubernetes.ts')).kubernetes(),
  growth: async () => (await import('./growth.ts')).growth(),
  crowd: async () => (await import('./daemon.ts')).crowd(),
  memory: async () => (await import('./daemon.ts')).memory(),
  million: async () => (await import('./daemon.ts')).million(),
};

const given = process.argv.slice(2);
const names = given.length ? given : Object.keys(BENCHMARKS).filter((name) => name !== 'million');
for (const name of names) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}.`);
  // Each has a process of its own: a large one is slow to fork, which would blur what it times.
  if (names.length > 1) {
    execFileSync(process.execPath, [...process.execArgv, ...process.argv.slice(1, 2), name], { stdio: 'inherit' });
  } else {
    console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}. Medians.`);
    printFigures(name, await benchmark());
  }
}
