import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { doorsIn, readTicket } from '../../src/daemon/door.ts';
import { overRelay } from '../../src/daemon/relay-client.ts';
import { tokenNamed } from '../support/contract.ts';
import { impersonateDaemon } from '../support/false-daemon.ts';
import { DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { killAndWait } from '../support/processes.ts';
import { Workspace } from '../support/workspace.ts';

async function connected() {
  const space = new Workspace();
  const hook = await Hook.print(space);
  await hook.before('ls');
  const [ticket = expect.fail('There is no door.')] = doorsIn(space.stateDir).map(readTicket);
  const send = overRelay();
  const pid = DaemonClient.of(space.stateDir)?.card.pid ?? expect.fail('There is no daemon.');
  return { space, hook, ticket, send, pid };
}

test('each call gets its own answer, in a row or side by side, at any size', async () => {
  const { hook, ticket, send } = await connected();
  const token = tokenNamed('kept');
  const text = (n: number) => `${n} é\0\n`.repeat(n % 2 ? 100_000 : 1);
  const mask = async (n: number) => {
    const fields = { hook_event_name: 'PostToolUse', tool_response: { stdout: `${text(n)}${token}`, stderr: '' } };
    const reply = await send(ticket, hook.payload('true', fields));
    const { stdout } = JSON.parse('body' in reply ? reply.body : '').hookSpecificOutput.updatedToolOutput;
    expect(stdout.startsWith(`${text(n)}[REDACTED`)).toBe(true);
  };
  for (const n of [0, 1, 2]) await mask(n);
  await Promise.all([3, 4, 5, 6].map(mask));
  expect(await send(ticket, hook.payload(DESTRUCTIVE))).toEqual({ body: expect.stringContaining('"deny"') });
});

test('a call counts as unsent only if the daemon cannot have acted on it', async () => {
  const { space, hook, ticket, send, pid } = await connected();
  const call = hook.payload('ls');
  const unsent = { delivery: 'unsent', timedOut: false };
  expect(await send(ticket, hook.payload('ls', { session_id: 'unbound' }))).toEqual(unsent);
  expect(await send({ ...ticket, callerSecret: `${ticket.callerSecret}0` }, call)).toEqual(unsent);
  expect(await send(ticket, 'not JSON')).toEqual({ delivery: 'sent', timedOut: false });

  const brief = { ...ticket };
  expect(await send(brief, call)).toEqual({ body: '{}' });
  process.kill(pid, 'SIGSTOP');
  brief.deadlineMs = 50;
  const late = await send(brief, call).finally(() => process.kill(pid, 'SIGCONT'));
  expect(late).toEqual({ delivery: 'sent', timedOut: true });

  expect(await send(ticket, call)).toEqual({ body: '{}' });
  await killAndWait(pid);
  expect(await send(ticket, call)).toEqual(unsent);
  const { heard } = await impersonateDaemon(space.stateDir);
  expect(await send(ticket, call)).toEqual(unsent);
  expect(heard.join('')).not.toContain('tool_input');
});
