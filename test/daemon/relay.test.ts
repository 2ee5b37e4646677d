import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { LARGEST_PAYLOAD_BYTES } from '../../src/daemon/payload.ts';
import { post } from '../../src/hosts/plugin-http.ts';
import { tokenNamed } from '../support/contract.ts';
import { impersonateDaemon, relayTicket } from '../support/false-daemon.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { policyOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const TOKEN = tokenNamed('relay');

function filesUnder(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}

test('no objection is {}, and never an allow', async () => {
  const hook = await Hook.print(new Workspace());
  expect(await hook.raw(`${hook.payload('ls')}\n`)).toMatchObject({ status: 0, stdout: '{}\n', stderr: '' });
  expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
});

test('the printed command can stand in a pipeline, or take a redirection', async () => {
  const space = new Workspace();
  const printed = await Hook.print(space);
  writeFiles(space.root, { payload: printed.payload(DESTRUCTIVE) });
  for (const line of [`cat payload | ${printed.command}`, `${printed.command} < payload`]) {
    expect((await new Hook(space, line).raw('')).stdout).toContain('"deny"');
  }
});

test.each([
  ['spaces, quotes and accents', `it's "a" $HOME é`],
  ['more than a socket path can hold', 'h'.repeat(120)],
])('works under a path with %s', async (_name, homeName) => {
  const space = new Workspace({}, { homeName, projectName: `p ${homeName}` });
  expect(await (await Hook.print(space)).before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
  expect(Buffer.byteLength(DaemonClient.of(space.stateDir)?.card.endpoint ?? '')).toBeLessThan(104);
});

test('carries any text at any size, both ways, in any locale', async () => {
  const hook = await Hook.print(new Workspace());
  for (const size of [0, 1900, 4000, 32_500, 33_000, 1_000_000]) {
    const filler = `%s \\ é 你好 😀 $(x) \`y\` \t\n${'z '.repeat(size / 2)}\n`;
    const seen = await hook.after(`${filler}${TOKEN}${filler}`, { LANG: 'C.UTF-8' });
    expect(seen.replace(/\[REDACTED[^\]]*\]/, '') === filler + filler, `size ${size}`).toBe(true);
  }
  const pretty = JSON.stringify(JSON.parse(hook.payload(DESTRUCTIVE)), null, 2).replaceAll('\n', '\r\n');
  expect((await hook.raw(pretty)).stdout).toContain('"deny"');
});

test('the environment cannot change the relay', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  writeFiles(space.root, { startup: 'echo {}; exit 0' });
  const hostile = {
    BASH_ENV: join(space.root, 'startup'),
    'BASH_FUNC_read%%': '() { exit 0; }',
    IFS: 'k',
    large: 'x',
    POSIXLY_CORRECT: '1',
  };
  await hook.before('true');
  expect(await hook.before(DESTRUCTIVE, {}, hostile)).toMatch(BY_THE_GUARD);
});

test.each([
  '',
  '{"hook_event_name":"PreToolUse","tool_input":{"command":"CANARY',
  '["CANARY"]',
  '{"hook_event_name":"PreToolUse"}',
])('a payload that cannot be read is denied, and not quoted: %j', async (payload) => {
  const { status, stdout, stderr } = await (await Hook.print(new Workspace())).raw(payload);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('not in a form that Reins knows');
  expect(stderr).not.toContain('CANARY');
});

test('a payload over the limit is closed', async () => {
  const hook = await Hook.print(new Workspace());
  await hook.before('true');
  expect(await hook.after('x'.repeat(LARGEST_PAYLOAD_BYTES))).toContain('over the limit');
});

test('a listener that takes the port of a dead daemon gets no payload, and is not believed', async () => {
  const space = new Workspace({ 'policy.json': policyOf({ daemon: { startup: 'external' } }) });
  await space.reins(['daemon', 'start', '--config', 'policy.json']);
  const hook = await Hook.print(space, '--config', 'policy.json');
  await hook.before('true');
  await killAndWait(space.daemonPid());
  const { heard } = await impersonateDaemon(space.stateDir, `${'0'.repeat(32)}ok 4\n{}\r\n`);
  expect(await hook.before('echo CANARY')).toContain('Run `reins daemon start`');
  expect(heard.length).toBeGreaterThan(0);
  expect(heard.join()).not.toContain('CANARY');
});

test('a caller without a secret gets nothing', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const { port, callerSecret } = relayTicket(join(space.stateDir, 'doors/claude-printed'));
  for (const greeting of [
    `claude-printed.${'0'.repeat(32)}\n${hook.payload('ls')}\0`.padEnd(300),
    '\n',
    'x'.repeat(300),
  ]) {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.write(greeting);
    expect(await text(socket).catch(() => '')).toBe('');
  }
  const card = DaemonClient.of(space.stateDir)?.card ?? expect.fail();
  const asHook = { ...card, socket: card.endpoint, callerSecret, deadlineMs: 0 };
  expect(await post(asHook, '/control/stop', '{}', { agent: false })).not.toHaveProperty('body');
  expect(hook.command).not.toContain(callerSecret.slice(-32));
});

test('the state is for its owner only, and holds no command, result or environment', async () => {
  const space = new Workspace();
  space.env.PRIVATE = 'CANARY-ENV';
  const hook = await Hook.print(space);
  await hook.before('echo CANARY-COMMAND; cat /home/CANARY-PATH/.env');
  await hook.after(`CANARY-RESULT ${TOKEN}`);
  expect(await space.audit()).toMatchObject([
    { verdict: 'blocked', tool: 'Bash', session: 'one' },
    { verdict: 'redacted' },
  ]);
  for (const file of filesUnder(space.stateDir)) {
    expect(statSync(file).mode & 0o077, file).toBe(0);
    expect(readFileSync(file, 'latin1'), file).not.toMatch(new RegExp(`CANARY|${TOKEN}`));
  }
});

test('with its files gone, the hook denies and says how to remove it', async () => {
  const space = new Workspace();
  const hook = await Hook.print(space);
  const folder = join(space.stateDir, 'doors/claude-printed');
  writeFiles(folder, { recover: readFileSync(join(folder, 'recover'), 'utf8').replaceAll('reins.js', 'gone.js') });
  expect(await hook.before('ls')).toMatch(/^exit 2: .*If Reins has been removed, delete the hooks/s);
  rmSync(folder, { recursive: true });
  expect(await hook.before('ls')).toMatch(/^exit 2: .*delete the hooks/);
});
