// Whole commands, as a person or a script waits for them.
import assert from 'node:assert';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { stopDaemon } from '../src/daemon/lifecycle.ts';
import { claudeShell, lines } from '../test/replay/records.ts';
import { REINS } from '../test/support/command.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { commandNumber } from './commands.ts';
import { execute, type Figure, NODE_START, race } from './measure.ts';
import { atSite } from './site.ts';

export function verbs(): Promise<Figure[]> {
  return atSite(async (site) => {
    writeFiles(site.home, { 'bin/claude': '#!/bin/sh\n' });
    chmodSync(join(site.home, 'bin/claude'), 0o755);
    site.env.PATH += `:${site.home}/bin`;
    site.reins(['init', 'claude']);
    const reins =
      (...args: string[]) =>
      () =>
        void execute([...REINS, ...args], site);
    const { node, ...times } = await race(
      {
        node: () => void execute(NODE_START, site),
        '--help': reins('--help'),
        'validate aw.yaml': reins('validate', 'aw.yaml'),
        'check COMMAND': reins('check', commandNumber(0)),
        'admit aw.yaml': reins('admit', 'aw.yaml'),
        'run, an agent that exits at once': reins('run', 'claude'),
      },
      { rounds: 21 },
    );
    const { cold } = await race(
      {
        async cold() {
          await stopDaemon(site.stateDir);
          const startedAt = performance.now();
          reins('run', 'claude')();
          return performance.now() - startedAt;
        },
      },
      { rounds: 9 },
    );
    const goals = [3, 3, 3, undefined, 4, 10];
    const figures = Object.entries({ ...times, 'run, starting the daemon too': cold }).map(([name, ms], at) => ({
      name,
      ms,
      ratio: { of: 'Node starts', value: ms / node, atMost: goals[at] },
    }));
    return [{ name: "node -e ''", ms: node }, ...figures];
  });
}

const PEAK_MEMORY = `data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))`;

export function replay(): Promise<Figure[]> {
  return atSite(async (site) => {
    const figures: Figure[] = [];
    let firstPeak: number | undefined;
    for (const calls of [10_000, 100_000]) {
      const records = Array.from({ length: calls }, (_, n) => lines(claudeShell(site.cwd, commandNumber(n))));
      writeFiles(site.home, { 'transcript.jsonl': records.join('') });
      const startedAt = performance.now();
      const [node, entry] = REINS;
      const printed = execute(
        [node, '--import', PEAK_MEMORY, entry, 'replay', '--json', join(site.home, 'transcript.jsonl')],
        site,
      );
      const ms = performance.now() - startedAt;
      const [summary = '', kilobytes] = printed.trim().split('\n');
      assert.equal(JSON.parse(summary).calls, calls);
      const peak = Number(kilobytes) / 1024;
      const ratio = firstPeak ? { of: 'times the memory', value: peak / firstPeak } : undefined;
      figures.push({ name: `${calls} calls, in at most ${peak.toFixed(0)} MB`, ms, ratio });
      firstPeak ??= peak;
    }
    return figures;
  });
}
