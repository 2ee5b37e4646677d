// The launcher, with a shell script in the agent's place.
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { eventOf, policyOf, providerOf, stepOf } from '../support/policy.ts';
import { isAlive, killAndWait } from '../support/processes.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

function withAgent(script: string, files: Record<string, string> = {}): Workspace {
  const space = new Workspace(files);
  writeFiles(space.root, { 'bin/claude': `#!/bin/sh\necho $$ > started\n${script}\n` });
  chmodSync(join(space.root, 'bin/claude'), 0o755);
  space.env.PATH = `${space.root}/bin:${space.env.PATH}`;
  return space;
}

const doors = (space: Workspace) =>
  existsSync(join(space.stateDir, 'doors')) ? readdirSync(join(space.stateDir, 'doors')) : [];
const bindings = async (space: Workspace) =>
  (await (await DaemonClient.find(space.stateDir))?.call('status', {}))?.bindings;

test('the agent keeps its arguments, streams and exit status', async () => {
  const space = withAgent('shift 2; printf "<%s>" "$@"; cat; echo complaint >&2; exit 7');
  const finished = await space.reins(['run', 'claude', '--', '--config', 'a b', '', '--', '--bare'], 'typed');
  expect(finished).toMatchObject({ status: 7, stdout: '<--config><a b><><--><--bare>typed', stderr: 'complaint\n' });
  expect((await space.audit()).map(({ event }) => event)).toEqual(['runtime.observed', 'runtime.exited']);
  expect([doors(space), await bindings(space)]).toEqual([[], []]);
});

test.each(['SIGTERM', 'SIGINT', 'SIGHUP'] as const)(
  '%s reaches the agent, and the launcher dies as the agent did',
  async (signal) => {
    const space = withAgent('exec sleep 60');
    const { child, done } = space.startReins(['run', 'claude']);
    await expect.poll(() => space.has('started')).toBe(true);
    child.kill(signal);
    expect(await done).toMatchObject({ signal });
    expect(doors(space)).toEqual([]);
  },
);

test('a signal also reaches an agent behind a wrapper that does not pass it on', async () => {
  const space = withAgent('sleep 60 & echo $! > behind.tmp; mv behind.tmp behind; wait');
  const { child } = space.startReins(['run', 'claude']);
  await expect.poll(() => space.has('behind')).toBe(true);
  child.kill('SIGTERM');
  await expect.poll(() => isAlive(Number(space.read('behind')))).toBe(false);
});

test('a terminal is put back after an agent that had to be killed', async () => {
  const prompt = `echo '{"hook_event_name": "UserPromptSubmit"}' | bash ~/.local/state/reins/doors/*/relay`;
  const space = withAgent(`trap '' TERM; printf '\\033[?1049h'; ${prompt}; sleep 60`);
  const { status, stdout } = await space.reinsAtTerminal(['run', 'claude']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/\[\?1049l.*\[\?25h.*The agent was stopped/s);
});

test('an agent that runs and exits with no word from its hooks is remarked on', async () => {
  expect((await withAgent('sleep 5.2').reins(['run', 'claude'])).stderr).toContain(
    'no hook of Claude Code reported in',
  );
});

test('many launches share a daemon, and each is bound again after it is killed', async () => {
  const space = withAgent('exec sleep 60');
  for (let n = 0; n < 4; n++) space.startReins(['run', 'claude']);
  await expect.poll(() => bindings(space)).toHaveLength(4);
  await killAndWait(space.daemonPid());
  await expect.poll(() => bindings(space)).toHaveLength(4);
});

test('an agent whose launcher is killed stays bound until it exits', async () => {
  const space = withAgent('exec sleep 60 >/dev/null 2>&1');
  const { child, done } = space.startReins(['run', 'claude']);
  await expect.poll(() => space.audit()).toHaveLength(1);
  const agent = Number(space.read('started'));
  child.kill('SIGKILL');
  await done;
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect([isAlive(agent), await bindings(space)]).toEqual([true, [expect.anything()]]);
  await killAndWait(agent);
  await expect.poll(() => doors(space)).toEqual([]);
  await expect.poll(() => bindings(space)).toEqual([]);
});

const unadmitted = policyOf({
  providers: { p: providerOf(['false']) },
  events: { 'tool.before': eventOf([stepOf('p', 'x', ['block'], 'block')]) },
});

test.each<[string, string[], Record<string, string>, RegExp]>([
  [
    'an invalid policy',
    ['--config', 'p.yaml', 'claude'],
    { 'p.yaml': policyOf().replace('"audit"', '"audti"') },
    /p\.yaml:\d+:\d+.*audit/,
  ],
  [
    'a policy that is not admitted',
    ['--config', 'p.yaml', 'claude'],
    { 'p.yaml': unadmitted },
    /p\.yaml:\d+:\d+.*describe/,
  ],
  ['an untrusted policy', ['claude'], { 'aw.yaml': policyOf() }, /reins trust/],
  [
    'an external daemon that is down',
    ['--config', 'p.yaml', 'claude'],
    { 'p.yaml': policyOf({ daemon: { startup: 'external' } }) },
    /reins daemon start/,
  ],
  ['an agent that the policy lacks', ['--config', 'p.yaml', 'claud'], { 'p.yaml': policyOf() }, /Did you mean claude/],
  ['an unknown adapter', ['cluade'], {}, /Did you mean claude/],
  [
    'a missing program',
    ['--config', 'p.yaml', 'a'],
    { 'p.yaml': policyOf({ agents: { a: { adapter: 'claude', argv: ['./gone'] } } }) },
    /not on PATH/,
  ],
  ['--bare', ['claude', '--', '-p', 'hi', '--bare'], {}, /--bare switches hooks off/],
  [
    '--safe-mode in the policy',
    ['--config', 'p.yaml', 'a'],
    { 'p.yaml': policyOf({ agents: { a: { adapter: 'claude', argv: ['claude', '--safe-mode'] } } }) },
    /--safe-mode/,
  ],
  ['a command after an option', ['claude', '--', '--verbose', 'agents'], {}, /outside this launch/],
  ['a background session', ['claude', '--', '--bg'], {}, /outside this launch/],
  [
    'disableAllHooks',
    ['claude'],
    { '.claude/settings.local.json': '\uFEFF{\r\n// off\r\n"disableAllHooks": true,}' },
    /settings\.local\.json.*disableAllHooks/,
  ],
  ['disableAllHooks in --settings', ['claude', '--', '--settings={"disableAllHooks":true}'], {}, /disableAllHooks/],
  [
    "the server's managed settings",
    ['claude'],
    { '../home/.claude/remote-settings.json': '{"allowManagedHooksOnly": true}' },
    /remote-settings\.json.*allowManagedHooksOnly/,
  ],
  [
    'bare mode from settings',
    ['claude'],
    { '.claude/settings.json': '{"env": {"CLAUDE_CODE_SIMPLE": "1"}}' },
    /CLAUDE_CODE_SIMPLE/,
  ],
])('%s starts no agent', async (_name, args, files, said) => {
  const space = withAgent('', files);
  expect(await space.reins(['run', ...args])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(said),
  });
  expect([space.has('started'), doors(space)]).toEqual([false, []]);
});
