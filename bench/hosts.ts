// What Reins adds to a tool call inside each real agent: the gap between one model request and the next.
import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync } from 'node:fs';
import { Agent as HttpAgent } from 'node:http';
import { join } from 'node:path';
import { doorFolder, readTicket } from '../src/daemon/door.ts';
import { createAsk } from '../src/hosts/plugin-client.ts';
import { post } from '../src/hosts/plugin-http.ts';
import { PROOF_HEADER } from '../src/hosts/plugin-protocol.ts';
import { startScriptedModel } from '../src/hosts/rehearsal/scripted-model.ts';
import { quoteForShell } from '../src/process/quote.ts';
import { claudeAgent } from '../test/real/support/claude.ts';
import { codexAgent } from '../test/real/support/codex.ts';
import { geminiAgent } from '../test/real/support/gemini.ts';
import { local as openclawAgent } from '../test/real/support/openclaw.ts';
import { opencodeAgent } from '../test/real/support/opencode.ts';
import { qwenAgent } from '../test/real/support/qwen.ts';
import { type Agent, PROMPT } from '../test/support/agent.ts';
import { REINS, run } from '../test/support/command.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { PEER_ENV, peerCommand } from './hook.ts';
import { type Figure, median, race } from './measure.ts';
import { installedDoor, moduleCall } from './plugin.ts';
import { atSite, type Site } from './site.ts';

const CALLS = 30;
const ROUNDS = 3;

/** The median gap in one turn of CALLS shell calls. `start` is the command up to the rehearsal's own arguments. */
async function gapIn(agent: Agent, site: Site, start: readonly string[]): Promise<number> {
  const rehearsal = await agent.host.rehearsal();
  const model = await startScriptedModel({
    [PROMPT]: Array.from({ length: CALLS }, (_, n) => rehearsal.shell(`echo step ${n}`)),
  });
  // A HOME of its own each time, since some agents go on with their last session.
  const home = join(site.home, String(performance.now()));
  mkdirSync(home);
  const stage = await rehearsal.stage({ home, project: site.cwd, modelUrl: model.url, prompt: PROMPT });
  const program = `bin/${agent.host.program}`;
  writeFiles(home, {
    ...stage.files,
    [program]: `#!/bin/sh\nexec ${agent.argv().map(quoteForShell).join(' ')} "$@"\n`,
  });
  chmodSync(join(home, program), 0o755);
  const own = { HOME: home, PATH: `${home}/bin:${site.env.PATH}`, XDG_STATE_HOME: join(site.stateDir, '..') };
  const { stderr } = await run([...start, ...stage.args], {
    cwd: site.cwd,
    env: { ...own, ...PEER_ENV, ...stage.env },
  });
  model.close();
  const requests = model.requests.filter(({ script }) => script === PROMPT);
  assert(!requests.at(-1)?.results.some((result) => result.includes('Reins')), 'A call was stopped.');
  assert.equal(requests.at(-1)?.results.length, CALLS, stderr);
  return median(requests.slice(1).map(({ at }, n) => at - (requests[n]?.at ?? 0)));
}

const launching = ({ host }: Agent) => [...REINS, 'run', host.adapter, '--'];

export function claude(): Promise<Figure[]> {
  return atSite(async (site) => {
    const withHook = (command: string) => [
      'claude',
      '--settings',
      JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } }),
    ];
    const relay = site.reins(['hook', 'claude', '--print']).trim();
    const gap = (start: readonly string[]) => () => gapIn(claudeAgent, site, start);
    const { bare, ...times } = await race(
      {
        bare: gap(['claude']),
        module: gap(launching(claudeAgent)),
        relay: gap(withHook(relay)),
        peer: gap(withHook(peerCommand())),
      },
      { rounds: 3 * ROUNDS, warmUp: 1 },
    );
    const [module, peer] = [times.module - bare, times.peer - bare];
    return [
      { name: 'a shell call with no hook', ms: bare },
      { name: 'added by reins run, in-process: guard, redaction and audit', ms: module },
      { name: 'added by the printed hook, before the call only', ms: times.relay - bare },
      {
        name: 'added by cc-safety-net, before the call only',
        ms: peer,
        ratio: { of: 'times in-process', value: peer / module },
      },
    ];
  });
}

export function hosts(): Promise<Figure[]> {
  return atSite(async (site) => {
    const figures: Figure[] = [];
    for (const agent of [codexAgent, geminiAgent, qwenAgent, opencodeAgent, openclawAgent]) {
      const { program, title } = agent.host;
      const contenders = {
        bare: () => gapIn(agent, site, [program]),
        guarded: () => gapIn(agent, site, launching(agent)),
      };
      const { bare, guarded } = await race(contenders, { rounds: ROUNDS, warmUp: 0 });
      figures.push({ name: `added in ${title}, to a call of ${bare.toFixed(0)} ms`, ms: guarded - bare });
    }
    return figures;
  });
}

/** The plugins' own client, against the daemon and against a server that does nothing. */
export function plugin(): Promise<Figure[]> {
  return atSite(async (site) => {
    const door = installedDoor(site);
    const ask = createAsk(doorFolder(door));
    const payload = (n: number) => moduleCall(site.cwd, n);
    await ask(payload(0));

    const ticket = { ...readTicket(door), socket: join(site.home, 'empty.sock') };
    const serve = `require('http').createServer((q, r) => q.resume().on('end', () => r.setHeader('${PROOF_HEADER}', '${ticket.daemonSecret}').end('{}'))).listen(process.argv[1], console.log)`;
    const server = spawn(process.execPath, ['-e', serve, ticket.socket], { env: {} });
    await once(server.stdout, 'data');
    const agent = new HttpAgent({ keepAlive: true });
    try {
      const times = await race(
        {
          empty: async (n) => assert('body' in (await post(ticket, '/hook', JSON.stringify(payload(n)), { agent }))),
          daemon: (n) => ask(payload(n)),
        },
        { rounds: 1000, warmUp: 20 },
      );
      return [
        { name: 'round trip to an empty Node server', ms: times.empty },
        {
          name: 'round trip to the daemon, guard and audit on',
          ms: times.daemon,
          ratio: { of: 'times that', value: times.daemon / times.empty, atMost: 3 },
        },
      ];
    } finally {
      server.kill();
    }
  });
}
