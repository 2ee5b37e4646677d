import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** They take minutes, so the rest must not be waiting for them at the end. */
const SLOWEST = /real\/(kubernetes|docker|ssh|qwen|openclaw|gemini)|faults\/|hosts\//;

/** Slow real tests that take a path which another takes too. With them all, CI could pass half an hour on a busy machine. */
const REPEATS = [
  // The printed route shares its relay with the installed one.
  'printed: ',
  'the hole of (`agent exec`|a plugin)',
  'a gateway whose plugin hooks nothing',
  // The gateway's test of side roads blocks and masks too, and it has the same test of the user's permissions.
  'gateway run openclaw launched: the default policy',
  "agent --local: the user's permissions",
  // Kubernetes runs the real OpenClaw, every driver its contract, and dedicated Codex runs without containers.
  'real programs runs OpenClaw',
  'real OpenClaw (in a user unit|on the local Compute)',
  'runs dedicated Codex',
];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const sorted = await super.sort(files);
    const rank = ({ moduleId }: TestSpecification) =>
      /real\/kubernetes/.test(moduleId) ? 0 : SLOWEST.test(moduleId) ? 1 : 2;
    return sorted.sort((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'local',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real/**'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
      {
        test: {
          name: 'real',
          include: ['test/real/**/*.test.ts'],
          exclude: ['test/real/programs/**'],
          // On a busy machine OpenClaw can miss a lease of its own as it starts, and Qwen Code can drop a command's output.
          retry: 1,
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000 } },
        },
      },
      { test: { name: 'package', include: ['test/package/*.package.ts'], testTimeout: 600_000 } },
    ],
    // Many tests wait for a deadline, so two cores keep three busy.
    maxWorkers: 3,
    testNamePattern: process.env.REINS_SKIP_REPEATS && `^(?!.*(${REPEATS.join('|')}))`,
    sequence: { sequencer: SlowestFirst },
  },
});
