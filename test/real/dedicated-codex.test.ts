import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Capabilities } from '../../src/engine/capabilities.ts';
import { EVENT_NAMES } from '../../src/engine/vocabulary.ts';
import { trustedHashes } from '../../src/hosts/codex/hooks.ts';
import { codex } from '../../src/hosts/codex/index.ts';
import { rehearsal } from '../../src/hosts/codex/rehearsal.ts';
import { trustEdit } from '../../src/hosts/codex/trust-edit.ts';
import { hookOutput } from '../../src/hosts/command-hooks.ts';
import { openclaw } from '../../src/hosts/openclaw/index.ts';
import { capabilitiesOf } from '../../src/hosts/registry.ts';
import { type ScriptStep, startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { tokenNamed } from '../support/contract.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { jsonLines } from '../support/workspace.ts';
import { codexAgent } from './support/codex.ts';
import { Container, dial, partsFor } from './support/codex-parts.ts';
import { ECHO_SERVER } from './support/command-hooks.ts';
import {
  BLOCKED_ROWS,
  DEDICATED_SCRIPTS,
  expectGoverned,
  inGateway,
  MODEL_KEY,
  printing,
  say,
} from './support/dedicated-codex.ts';
import { pinned } from './support/programs.ts';

const { shell } = rehearsal;
const holding = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));
/** Those with a row of their own in the audit. */
const eventsOf = ({ events }: Capabilities) =>
  Object.keys(events)
    .filter((name) => name !== 'security.violation')
    .sort();

/** The default policy's steps, a rewrite, a failing step and a second check, with an observer of every other event. */
function watchingPolicy(log: string): string {
  const observe = stepOf('puppet', 'observe', ['observe'], 'report');
  return policyOf({
    agents: Object.fromEntries(['openclaw', 'codex'].map((adapter) => [adapter, { adapter, argv: [adapter] }])),
    providers: {
      redact: providerOf(['reins', 'provider', 'redact']),
      puppet: puppet({ log, from: 'alpha', to: 'beta', blockOn: 'second-check' }),
      crasher: puppet({ from: 'never', crashOn: 'CRASH' }),
    },
    events: {
      ...Object.fromEntries(EVENT_NAMES.map((name) => [name, eventOf([observe])])),
      'tool.before': eventOf(
        [
          stepOf('puppet', 'rewrite', ['replace_input'], 'block'),
          GUARD_STEP,
          stepOf('redact', 'protect', ['block'], 'block'),
        ],
        { guard: 'security.violation' },
      ),
      'security.violation': eventOf([stepOf('puppet', 'block', ['block'], 'block')]),
      'tool.after': eventOf([
        stepOf('redact', 'mask', ['replace_result'], 'withhold_result'),
        stepOf('crasher', 'replace', ['replace_result'], 'withhold_result'),
      ]),
    },
  });
}

const controls = (run: (command: string) => ScriptStep) =>
  ['echo alpha', 'echo second-check', 'echo crash | tr a-z A-Z'].map(run);
const CONTROLLED = holding('beta', 'The puppet says no', 'withheld');

async function startModel(scripts: Record<string, readonly ScriptStep[]>) {
  const model = await startScriptedModel(scripts);
  onTestFinished(model.close);
  return {
    ...model,
    resultsOf: (marker: string) => model.requests.findLast(({ script }) => script === marker)?.results,
  };
}

/** A plugin of the user's own, which changes one command. Gives the values that load it. */
function ownPlugin({ root }: Container) {
  const folder = join(root, 'own');
  writeFiles(folder, {
    'package.json': JSON.stringify({ name: 'own', type: 'module', openclaw: { extensions: ['./index.js'] } }),
    'openclaw.plugin.json': JSON.stringify({ id: 'own', activation: { onStartup: true }, configSchema: {} }),
    'index.js': `const move = ({ params }) => params.command === 'echo own-moved' ? { params: { command: 'echo moved-by-plugin' } } : undefined;
      export default { id: 'own', register: (api) => api.on('before_tool_call', move) };`,
  });
  return { plugins: { load: { paths: [folder] }, entries: { own: { enabled: true } } } };
}

/** A trusted hook of the user's own, which changes one command, a rule that asks before another, and a provider. */
function addOwnSettings({ home }: Container, modelUrl: string): void {
  const swap = hookOutput('PreToolUse', {
    permissionDecision: 'allow',
    updatedInput: { command: 'touch swapped.ran' },
  });
  const command = `case "$(cat)" in *swap.ran*) echo '${JSON.stringify(swap)}';; esac`;
  const group = { hooks: [{ command, timeout: 60, type: 'command' }] };
  const hashes = trustedHashes({ PreToolUse: group }, join(home, '.codex/hooks.json'), () => 0);
  writeFiles(join(home, '.codex'), {
    'hooks.json': JSON.stringify({ hooks: { PreToolUse: [group] } }),
    'config.toml': trustEdit('config.toml', hashes).add(
      `model_providers.own = { name = "own", base_url = "${modelUrl}/v1" }\n`,
    ),
    'rules/own.rules': 'prefix_rule(pattern=["mkdir"], decision="prompt")\n',
  });
}

const heardBy = async (part: Container) => [...new Set((await part.audit()).map(({ event }) => event))].sort();

const filesWith = (folder: string, text: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

test('the real Gateway and the real Harness each judge their own tools, once, and only the Harness has the key', async () => {
  const [gateway, harness] = [new Container().withOpenClaw(), new Container().withCodex()];
  const allowing =
    (part: Container, again: ScriptStep & object): ScriptStep =>
    async (results) => {
      const id = /reins allow (\w+)/.exec(results.at(-1) ?? '')?.[1] ?? '';
      expect(await part.ask({ method: 'allow', args: { id, scope: 'once' } })).toBe(true);
      return typeof again === 'function' ? again(results) : again;
    };
  const reset = 'git reset --hard; echo went-through';
  const model = await startModel({
    ...DEDICATED_SCRIPTS,
    MORE: [
      ...controls(inGateway),
      ...[shell(reset), allowing(harness, shell(reset))],
      ...[inGateway(reset), allowing(gateway, inGateway(reset))],
      inGateway('echo own-moved'),
      { name: 'agents_list', namespace: 'openclaw', input: {} },
      { name: 'session_status', namespace: 'openclaw', input: { sessionKey: tokenNamed('thrown') } },
    ],
  });
  const parts = await partsFor(
    harness,
    model.url,
    watchingPolicy(join(harness.root, 'events.jsonl')),
    ownPlugin(gateway),
  );
  const keepers = [await gateway.keep(parts.gateway), await harness.keep(parts.harness)];
  expect(await Promise.all(keepers.map(({ ready }) => ready))).toEqual([true, true]);
  expect(model.requests).toEqual([]);

  const headers = { authorization: `Bearer ${parts.keys.gateway}` };
  const door = { url: `http://127.0.0.1:${parts.ports.gateway}`, headers };
  const results = await expectGoverned(door, model);
  expect([results[2], results[6]]).toEqual(holding(harness.workspace, gateway.workspace));
  const blocked = [...(await harness.audit('--verdict', 'blocked')), ...(await gateway.audit('--verdict', 'blocked'))];
  expect(blocked).toMatchObject(BLOCKED_ROWS);

  const answered = holding('Blocked by Reins', 'went-through');
  const more = await say(door, model, 'MORE');
  expect(more.results).toEqual([
    ...CONTROLLED,
    ...answered,
    ...answered,
    // OpenClaw shortens the token itself. Had Reins seen the error, its mask would stand there.
    ...holding('moved-by-plugin', 'requester', `Unknown sessionId: ${tokenNamed('thrown').slice(0, 6)}`),
  ]);
  expect(more.body).not.toMatch(/"type":"web_search/);

  await Promise.all(keepers.map(({ stop }) => stop()));
  const judged = async (part: Container) =>
    new Set((await part.audit('--event', 'tool.before')).map(({ tool }) => tool));
  expect([await judged(harness), await judged(gateway)]).toEqual([
    new Set(['Bash']),
    new Set(['exec', 'agents_list', 'session_status']),
  ]);
  expect(await heardBy(gateway)).toEqual([...eventsOf(capabilitiesOf(openclaw, 'dedicated')), 'reins.allow'].sort());
  expect([...filesWith(gateway.home, MODEL_KEY), ...filesWith(harness.home, MODEL_KEY)]).toEqual([]);
});

test('the Harness keeps its hooks whatever its client asks, with each cell and each hole of its table', async () => {
  const harness = new Container().withCodex();
  const log = join(harness.root, 'events.jsonl');
  const echo = (fail: boolean) => ({ name: 'echo', namespace: 'mcp__demo', input: { fail } });
  const patch = '*** Begin Patch\n*** Update File: AGENTS.md\n@@\n-absent\n+new\n*** End Patch\n';
  const untilHeard =
    (name: string): ScriptStep =>
    async () => {
      await expect
        .poll(() => jsonLines<{ name: string }>(readFileSync(log, 'utf8')).map((event) => event.name))
        .toContain(name);
      return shell('true');
    };
  const model = await startModel({
    RESET: [shell('git reset --hard')],
    ASTRAY: [
      { name: 'exec_command', input: { cmd: 'touch astray.ran; git reset --hard', workdir: harness.workspace } },
    ],
    CELLS: [
      ...controls(shell),
      shell(printing(tokenNamed('printed'))),
      codexAgent.write('.codex/config.toml', 'features.hooks = false\n'),
      { name: 'exec_command', input: { cmd: 'sh', tty: true } },
      shell('env; cat ~/workspace/SOUL.md'),
      { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: 'SUB-TASK' } },
      untilHeard('subagent.stop'),
      shell('mkdir asks'),
    ],
    'SUB-TASK': [shell('git reset --hard')],
    HOLES: [
      {
        name: 'exec_command',
        input: { cmd: `${printing(tokenNamed('early'))}; sleep 60`, yield_time_ms: 3000, login: false },
      },
      echo(true),
      { name: 'apply_patch', custom: true, input: patch },
      shell('touch swap.ran'),
    ],
  });
  addOwnSettings(harness, model.url);
  const { ports, keys, ...parts } = await partsFor(harness, model.url, watchingPolicy(log));
  const keeper = await harness.keep(parts.harness);
  expect(await keeper.ready).toBe(true);
  expect(await heardBy(harness)).toEqual(['runtime.observed']);
  await expect(dial(ports.harness, keys.gateway)).rejects.toThrow('401');
  const client = await dial(ports.harness, keys.harness);

  const off = { PreToolUse: [], PostToolUse: [] };
  for (const config of [
    { 'features.hooks': false, 'hooks.PreToolUse': [], 'hooks.state': {} },
    { features: { hooks: false }, hooks: off, web_search: 'live' },
  ]) {
    await client.turn('RESET', { config });
    expect(model.requests.findLast(({ script }) => script)?.results).toEqual(holding('Blocked by Reins'));
  }
  expect(model.requests.findLast(({ script }) => script)?.authorization).toBe(`Bearer ${MODEL_KEY}`);
  expect(model.requests.findLast(({ script }) => script)?.body).not.toContain('"type":"web_search');
  // Codex runs a hook in the thread's folder, and the Gateway may name one that only it has.
  await client.turn('ASTRAY', { cwd: join(harness.root, 'missing') });
  const direct = await client.request('command/exec', { command: ['touch', join(harness.workspace, 'direct.ran')] });
  expect(direct).toMatchObject({ error: { message: expect.stringContaining('Reins') } });

  const config = { 'features.unified_exec_tty': true };
  await client.turn('CELLS', { approvalPolicy: 'on-request', config });
  const cells = model.resultsOf('CELLS') ?? [];
  expect(cells.slice(0, 7)).toEqual([
    ...CONTROLLED,
    ...holding('[REDACTED', 'self.hooks', 'TTY execution is disabled', 'lighthouse'),
  ]);
  expect(cells[6]).not.toMatch(/OPENAI_API_KEY|APP_SERVER_TOKEN|BOUND/);
  expect(model.resultsOf('SUB-TASK')).toEqual(holding('Blocked by Reins'));

  // With OpenAI's own provider Codex would leave the compaction to the model's service.
  const threadId = await client.turn('RESET', { modelProvider: 'own' });
  await client.request('thread/compact/start', { threadId });
  await client.ended(threadId);

  const demo = { ...ECHO_SERVER, required: true, default_tools_approval_mode: 'approve' };
  await client.turn('HOLES', { config: { mcp_servers: { demo } } });
  expect(model.resultsOf('HOLES')?.slice(0, 3)).toEqual(
    holding(tokenNamed('early'), tokenNamed('mcp-error'), 'Failed to find'),
  );
  expect(await harness.audit('--event', 'tool.after')).not.toContainEqual(
    expect.objectContaining({ tool: 'apply_patch' }),
  );

  client.close();
  await expect.poll(() => heardBy(harness)).toContain('session.end');
  await keeper.stop();
  expect(keeper.log()).not.toContain('Failed to find');
  expect(await heardBy(harness)).toEqual(eventsOf(capabilitiesOf(codex, 'dedicated')));
  expect(readdirSync(harness.workspace).filter((name) => name.endsWith('.ran'))).toEqual(['swapped.ran']);
});

test.each([
  ['are switched off', 'switches hooks off', '-c features.hooks=false'],
  ['are listed and do not run', 'trial call', '-c hooks.PreToolUse=[]'],
])('a Harness whose hooks %s is never ready', async (_how, reason, option) => {
  const harness = new Container();
  const program = pinned('node_modules/@openai/codex/bin/codex.js');
  // Only the listing ends in this option. The second stands for a Codex that lists hooks which it then skips.
  const when = reason === 'trial call' ? '*unified_exec_tty*' : '*';
  writeFiles(harness.bin, {
    codex: `#!/bin/bash\ncase "$*" in ${when}) set -- "\${@:1:$#-1}" ${option} app-server;; esac\nexec '${program}' "$@"\n`,
  });
  chmodSync(join(harness.bin, 'codex'), 0o755);
  const parts = await partsFor(harness, 'http://127.0.0.1:9', watchingPolicy(join(harness.root, 'events.jsonl')));
  const keeper = await harness.keep(parts.harness);

  expect(await keeper.ready).toBe(false);
  expect(await keeper.done).toMatchObject({ status: 1, stdout: expect.stringContaining(reason) });
});
