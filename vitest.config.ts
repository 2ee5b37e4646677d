import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** They take minutes, so the rest must not be waiting for them at the end. */
const SLOWEST = /real\/(kubernetes|docker|ssh|qwen|openclaw|gemini)|faults\/|hosts\//;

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
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000 } },
        },
      },
      { test: { name: 'package', include: ['test/package/*.package.ts'], testTimeout: 600_000 } },
    ],
    // Many tests wait for a deadline, so two cores keep three busy.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
  },
});
