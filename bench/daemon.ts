// One daemon under many agents, and over a long life.
import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { DaemonClient } from '../src/daemon/client.ts';
import { REINS, run } from '../test/support/command.ts';
import { eventOf, policyOf, puppet, stepOf } from '../test/support/policy.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { isBlocked, postToolUse, preToolUse } from './commands.ts';
import { execute, type Figure, race } from './measure.ts';
import { moduleCall, pluginAt } from './plugin.ts';
import { atSite, type Site } from './site.ts';

const AGENTS = 32;
/** The daemon's warm-up and the collection that follows it are over by then. */
const SETTLING_MS = 8000;

const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);

/** Gives a function by which some of 32 agents, each with a session of its own, share out calls. It gives milliseconds a call. */
async function pluginCrowd(site: Site) {
  const ask = pluginAt(site);
  for (const agent of upTo(AGENTS)) await ask(moduleCall(site.cwd, 0, `agent-${agent}`));
  let next = 0;
  return async (agents: number, calls: number) => {
    const [startedAt, end] = [performance.now(), next + calls];
    const work = async (agent: number) => {
      while (next < end) {
        const n = next++;
        const { verdict } = await ask(moduleCall(site.cwd, n, `agent-${agent}`));
        assert.equal(verdict, isBlocked(n) ? 'blocked' : 'allowed');
      }
    };
    await Promise.all(upTo(agents).map(work));
    return (performance.now() - startedAt) / calls;
  };
}

/** The same through the relay: each agent is a shell that runs the hook over and over. */
function relayCrowd(site: Site) {
  const relay = site.reins(['hook', 'claude', '--print']).trim();
  for (const agent of upTo(AGENTS)) {
    const payload = preToolUse(site.cwd, 8 * agent, `shell-${agent}`);
    writeFiles(site.cwd, { [`call-${agent}`]: payload });
    execute(['/bin/sh', '-c', relay], site, payload);
  }
  return (agents: number, calls: number) => {
    const loop = (agent: number) => `for n in ${upTo(calls / agents).join(' ')}; do (${relay}) <call-${agent}; done &`;
    const startedAt = performance.now();
    assert.equal(execute(['/bin/sh', '-c', `${upTo(agents).map(loop).join(' ')} wait`], site), '{}\n'.repeat(calls));
    return (performance.now() - startedAt) / calls;
  };
}

export function crowd(): Promise<Figure[]> {
  return atSite(async (site) => {
    const figures: Figure[] = [];
    const plugin = await pluginCrowd(site);
    for (const [name, share, calls] of [
      ['plugin', plugin, 1024],
      ['relay', relayCrowd(site), 128],
    ] as const) {
      const times = await race({ one: () => share(1, calls), many: () => share(AGENTS, calls) }, { rounds: 5 });
      const ratio = { of: 'times the rate of one', value: times.one / times.many, atLeast: 1 };
      figures.push(
        { name: `${name}, one agent`, ms: times.one },
        { name: `${name}, 32 at once`, ms: times.many, ratio },
      );
    }
    return [...figures, ...(await besideBadNeighbours(site, () => plugin(1, 1)))];
  });
}

/** One agent calls every 2 ms, while another does something slow over and over. */
async function besideBadNeighbours(site: Site, call: () => Promise<number>): Promise<Figure[]> {
  const events = { 'tool.before': eventOf([stepOf('slow', 'block', ['block'], 'block')]) };
  writeFiles(site.cwd, {
    'slow.json': policyOf({ providers: { slow: puppet({ hangOn: 'npm' }, 1500) }, events }),
    hang: preToolUse(site.cwd, 0, 'slow'),
    huge: postToolUse(site.cwd, 'export const value = compute(items, "text");\n'.repeat(220_000), 'huge'),
  });
  const hookOf = (...args: string[]) => execute([...REINS, 'hook', 'claude', '--print', ...args], site).trim();
  const neighbours = {
    alone: 'sleep 1',
    'beside a provider that hangs': `${hookOf('--config', 'slow.json')} <hang`,
    'beside 10 MB results': `${hookOf()} <huge`,
  };
  const figures: Figure[] = [];
  let alone: number | undefined;
  for (const [name, command] of Object.entries(neighbours)) {
    await run(['/bin/sh', '-c', command], site);
    let isOver = false;
    const neighbour = run(['/bin/sh', '-c', `for n in 1 2 3; do (${command}) || exit; done`], site);
    void neighbour.finally(() => (isOver = true));
    const times: number[] = [];
    while (!isOver) times.push(await sleep(2).then(call));
    assert.equal((await neighbour).status, 0);
    times.sort((one, other) => one - other);
    const [usual = 0, slowest = 0] = [times[times.length >> 1], times.at(-1)];
    alone ??= usual;
    figures.push(
      { name: `a call ${name}`, ms: usual, ratio: { of: 'times alone', value: usual / alone, atMost: 2 } },
      { name: `the slowest ${name}`, ms: slowest },
    );
  }
  return figures;
}

function residentMegabytes(site: Site): number {
  const pid = String(DaemonClient.of(site.stateDir)?.card.pid);
  return Number(execute(['ps', '-o', 'rss=', '-p', pid], site)) / 1024;
}

const idling = (name: string, value: number): Figure => ({ name, ratio: { of: 'MB', value, atMost: 80 } });

export function memory(): Promise<Figure[]> {
  return atSite(async (site) => {
    const relay = site.reins(['hook', 'claude', '--print']).trim();
    const started = residentMegabytes(site);
    for (const n of upTo(50)) execute(['/bin/sh', '-c', relay], site, preToolUse(site.cwd, n));
    let peak = 0;
    for (let waited = 0; waited < SETTLING_MS; waited += 250) {
      peak = Math.max(peak, await sleep(250).then(() => residentMegabytes(site)));
    }
    return [
      idling('just started', started),
      { name: 'the most after 50 hooks', ratio: { of: 'MB', value: peak } },
      idling('idle after that', residentMegabytes(site)),
    ];
  });
}

/** Takes minutes, so it runs only when it is named. */
export function million(): Promise<Figure[]> {
  return atSite(async (site) => {
    const share = await pluginCrowd(site);
    const first = await share(AGENTS, 100_000);
    const early = residentMegabytes(site);
    await share(AGENTS, 800_000);
    const last = await share(AGENTS, 100_000);
    const late = residentMegabytes(site);
    await sleep(2 * SETTLING_MS);
    return [
      { name: 'a call of the first 100,000', ms: first },
      { name: 'a call of the last 100,000', ms: last, ratio: { of: 'times that', value: last / first, atMost: 1.2 } },
      { name: 'at work, after 100,000', ratio: { of: 'MB', value: early } },
      { name: 'at work, after 1,000,000', ratio: { of: 'times that', value: late / early, atMost: 1.1 } },
      { name: 'idle after that, with 32 sessions', ratio: { of: 'MB', value: residentMegabytes(site) } },
    ];
  });
}
