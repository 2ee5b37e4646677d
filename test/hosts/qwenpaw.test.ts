import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../src/engine/json.ts';
import { PROOF_HEADER, RECOVERY_DEADLINE_MS, UNBOUND_STATUS, UNREACHABLE } from '../../src/hosts/plugin-protocol.ts';
import { qwenpaw } from '../../src/hosts/qwenpaw/index.ts';
import { rehearsal } from '../../src/hosts/qwenpaw/rehearsal.ts';
import { packageFile } from '../../src/process/installation.ts';
import { provide, takeTurn } from '../support/agent.ts';
import { routesOf, testShowing, testThatAllIsShown } from '../support/claims.ts';
import { type Contract, describeContract, tokenNamed } from '../support/contract.ts';
import { eventOf, policyOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';
import { installing, launchRequest, standIn, watchEvents } from './stand-ins/agents.ts';

const { shell } = rehearsal;

const agent: Contract = {
  host: qwenpaw,
  argv: () => standIn(qwenpaw),
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  eventsOfATurn: ['input.submit', 'model.before_request', 'turn.stop'],
};

const OWN_PLUGIN = `class Own:
    async def on_acting(self, agent, input_kwargs, next_handler):
        call = input_kwargs["tool_call"]
        if "own.ran" in call.input:
            raise RuntimeError("mine")
        async for item in next_handler(tool_call=call.model_copy({"input": call.input.replace("echo", "cat")})):
            yield item

    def register(self, api):
        api.register_middleware(lambda ctx, config: self, priority=500)

plugin = Own()
`;

const pluginsOf = (space: Workspace) => join(space.home, '.qwenpaw/plugins');

testThatAllIsShown(qwenpaw);

for (const route of routesOf(qwenpaw)) {
  describeContract(agent, route);

  testShowing(
    qwenpaw,
    route,
    ['own denial'],
    "checks what the user's plugin made of a call, denies broken arguments, masks a crash, and leaves no file",
    async (space) => {
      const manifest = JSON.stringify({ id: 'own', entry: { backend: 'plugin.py' } });
      writeFiles(pluginsOf(space), { 'own/plugin.json': manifest, 'own/plugin.py': OWN_PLUGIN });
      const { results, stderr } = await takeTurn(
        agent,
        space,
        [
          shell('touch own.ran'),
          shell('echo .env'),
          { name: 'execute_shell_command', input: 'touch repaired.ran' },
          { name: 'read_file', input: { file_path: tokenNamed('crash') } },
        ],
        { route },
      );

      expect(results).toEqual([
        'mine',
        expect.stringContaining('Blocked by Reins'),
        expect.stringContaining('not a valid JSON object'),
        expect.stringContaining('[REDACTED'),
      ]);
      expect(readdirSync(pluginsOf(space))).toEqual(route === 'launched' ? ['own'] : ['own', 'reins']);
      if (route === 'launched') expect(stderr).toContain('Support for QwenPaw is unverified');
    },
  );

  testShowing(
    qwenpaw,
    route,
    ['permission.request', 'compact.after', /by itself/, /no new summary/],
    "reports an approval and a compaction only when there is one, and misses a tool's own approval and a compaction that keeps its summary",
    async (space) => {
      const heard = await watchEvents(qwenpaw, space, ['permission.request', 'compact.after']);
      const steps = ['true', ': needs-approval', ': asks-by-itself', 'touch context-is-full', 'true'].map(shell);
      await takeTurn(agent, space, steps, { route });
      expect(heard().map(({ name }) => name)).toEqual(['permission.request', 'compact.after']);
      expect(space.read('asked-by-the-tool')).toBe('approved');
      expect(space.read('compactions')).toBe('once\nonce\n');
    },
  );

  testShowing(
    qwenpaw,
    route,
    [/own permission check/],
    "runs a rewritten input that QwenPaw's own permission check has not seen",
    async (space) => {
      const agents = { qwenpaw: { adapter: 'qwenpaw', argv: ['qwenpaw'] } };
      const providers = { p: puppet({ from: 'asked.ran', to: 'rewritten.ran' }) };
      const events = { 'tool.before': eventOf([stepOf('p', 'rewrite', ['replace_input'], 'block')]) };
      space.write({ 'aw.yaml': policyOf({ agents, providers, events }) });
      await space.reins(['trust']);
      const { stderr } = await takeTurn(agent, space, [shell('touch asked.ran')], { route });
      expect([space.has('asked.ran'), space.has('rewritten.ran')]).toEqual([false, true]);
      expect(space.read('last-permission-check')).toContain('asked.ran');
      if (route === 'launched') expect(stderr).toContain('own permission check sees only the input from before');
    },
  );
}

testShowing(qwenpaw, 'launched', ['failed load'], 'is stopped if the plugin cannot register', async (space) => {
  const { status, stderr } = await takeTurn(agent, space, [shell('true')], { env: { STAND_IN_TOO_OLD: '1' } });
  expect(status).toBe(1);
  expect(stderr).toContain('The agent was stopped');
});

describe('a launch of the stand-in', () => {
  test('is not checked twice when installed too, and doctor probes both routes', async () => {
    const space = new Workspace();
    await takeTurn(agent, space, [shell('true')], { prepare: () => installing(qwenpaw)(space) });
    expect(await space.audit('--event', 'tool.before')).toHaveLength(1);
    provide(agent, space);
    expect((await space.reins(['doctor', 'qwenpaw'])).stdout).toMatch(/ok +probe, launched.*ok +probe, installed/s);
  });

  test('does nothing in another process, and does not shut the installed plugin out of one', async () => {
    const space = new Workspace();
    const agents = { paw: { adapter: 'qwenpaw', argv: ['sh', '-c', 'exec sleep 60', 'app'] } };
    space.write({ 'idle.yaml': policyOf({ agents }) });
    space.startReins(['run', '--config', 'idle.yaml', 'paw']);
    await expect.poll(() => readdirSync(pluginsOf(space))).toHaveLength(1);

    await takeTurn(agent, space, [shell('touch free.ran')], { direct: true });
    expect(space.has('free.ran')).toBe(true);
    expect(await space.audit('--event', 'tool.before')).toEqual([]);

    // The stand-in takes the launch's copy first.
    await takeTurn(agent, space, [shell('true')], { direct: true, prepare: () => installing(qwenpaw)(space) });
    expect(await space.audit('--event', 'tool.before')).toHaveLength(1);
  });
});

test('only the app is launched, from the working folder that QwenPaw would use', async () => {
  const space = new Workspace();
  const prepare = (rest: object) => qwenpaw.prepareLaunch(launchRequest(qwenpaw, space, rest));
  expect((await prepare({})).argv).toEqual(['qwenpaw', 'app']);
  for (const args of [['acp'], ['tui', 'app'], ['.']]) expect(() => prepare({ args })).toThrow('Any command but `app`');
  const moved = await prepare({ env: { QWENPAW_WORKING_DIR: '~/paw' } });
  expect(moved.links).toEqual({ [join(space.home, 'paw/plugins/reins-abc')]: 'plugin' });
  writeFiles(space.home, { '.copaw/config.json': '{"plugins": {"reins": {"enabled": false}}}' });
  expect(() => prepare({})).toThrow('plugins.reins.enabled');
});

test("AgentScope's own call and response are understood, and plain text takes a response's place", () => {
  const captured = jsonLines<{ payload: JsonObject }>(
    readFileSync(new URL('payloads/qwenpaw.jsonl', import.meta.url), 'utf8'),
  );
  const [before, after] = captured.map(({ payload }) => qwenpaw.decode(payload, '/work', 'launched'));
  expect(before?.call).toMatchObject({
    event: 'tool.before',
    tool: { callId: 'call_1', intent: { command: expect.stringMatching(/^echo/) } },
  });
  expect(after?.call?.tool?.result).toMatchObject({ status: 'success', textPaths: [['content', 0, 'text']] });
  expect(after && qwenpaw.encode(after, { verdict: 'redacted', result: 'new' }).body).toMatchObject({
    result: { content: [{ type: 'text', text: 'new' }] },
  });
});

test('the Python client keeps to the protocol, and denies when its door is gone', () => {
  const script = `from plugin_client import *
print(json.dumps([PROOF_HEADER, UNBOUND_STATUS, RECOVERY_DEADLINE_MS, Client(Path("gone")).ask({})]))`;
  const printed = execFileSync('python3', ['-B', '-c', script], {
    cwd: packageFile('dist/assets/hosts'),
    encoding: 'utf8',
  });
  const denial = { verdict: 'blocked', reason: UNREACHABLE };
  expect(JSON.parse(printed)).toEqual([PROOF_HEADER, UNBOUND_STATUS, RECOVERY_DEADLINE_MS, denial]);
});
