// A scripted task of 50 shell calls, from the command's start to its exit: the kernel under the default policy,
// beside Claude Code and Codex with no hooks at all, and Claude Code under that policy too.
import assert from 'node:assert';
import { join } from 'node:path';
import { defaultPolicy } from '../src/config/default-policy.ts';
import { stopDaemon } from '../src/daemon/lifecycle.ts';
import type { Host } from '../src/hosts/host.ts';
import { startScriptedModel } from '../src/hosts/rehearsal/scripted-model.ts';
import { reins } from '../src/hosts/reins/index.ts';
import { claudeAgent } from '../test/real/support/claude.ts';
import { codexAgent } from '../test/real/support/codex.ts';
import { PROMPT } from '../test/support/agent.ts';
import { REINS, run } from '../test/support/command.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { type Figure, race } from './measure.ts';
import { atSite, type Site } from './site.ts';

const CALLS = 50;
const ROUNDS = 7;

/** Each agent keeps its HOME from one round to the next, so none pays for a first run. */
async function timeTask(site: Site, host: Host, command: readonly string[]): Promise<number> {
  const rehearsal = await host.rehearsal();
  const steps = Array.from({ length: CALLS }, (_, n) => rehearsal.shell(`echo step ${n}`));
  const model = await startScriptedModel({ [PROMPT]: steps });
  const home = host === reins ? site.home : join(site.home, host.adapter);
  const stage = await rehearsal.stage({ home, project: site.cwd, modelUrl: model.url, prompt: PROMPT });
  writeFiles(home, { '.keep': '', ...stage.files });
  if (stage.trust) site.reins(['trust', stage.trust]);

  const startedAt = performance.now();
  const env = { ...site.env, HOME: home, ...stage.env };
  const { status, stderr } = await run([...command, ...stage.args], { cwd: site.cwd, env });
  const ms = performance.now() - startedAt;
  model.close();
  const results = model.requests.findLast(({ script }) => script === PROMPT)?.results ?? [];
  assert(status === 0 && results.length === CALLS, stderr);
  assert(
    results.every((result, n) => result.includes(`step ${n}`)),
    'A call did not run.',
  );
  return ms;
}

export function kernel(): Promise<Figure[]> {
  return atSite(async (site) => {
    const policy = join(site.home, 'claude.yaml');
    const text = defaultPolicy([{ ...claudeAgent.host, capabilities: claudeAgent.host.routes.launched }]);
    const ownDaemon = text.replace('state_dir: auto', `state_dir: ${site.home}/claude-state`);
    writeFiles(site.home, { 'claude.yaml': ownDaemon.replace('[claude]', JSON.stringify(claudeAgent.argv())) });
    const own = () => timeTask(site, reins, [...REINS, 'agent']);
    const { cold, warm, claude, codex, governed } = await race(
      {
        cold: () => stopDaemon(site.stateDir).then(own),
        warm: own,
        claude: () => timeTask(site, claudeAgent.host, claudeAgent.argv()),
        governed: () => timeTask(site, claudeAgent.host, [...REINS, 'run', '--config', policy, 'claude', '--']),
        codex: () => timeTask(site, codexAgent.host, codexAgent.argv()),
      },
      { rounds: ROUNDS, warmUp: 1 },
    );
    const beside = (name: string, ms: number) => ({
      name,
      ms,
      ratio: { of: 'times the first', value: ms / cold, atLeast: 2 },
    });
    return [
      { name: 'reins agent, 50 calls, starting the daemon too', ms: cold },
      { name: 'reins agent, with the daemon running', ms: warm },
      beside('Claude Code', claude),
      beside('Codex', codex),
      {
        name: 'Claude Code under the same policy',
        ms: governed,
        ratio: { of: 'times the first', value: governed / cold },
      },
    ];
  });
}
