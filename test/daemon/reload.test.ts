// A reload that meets launches as they end, and as they pass from one daemon to the next.
import { rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { doorFolder, doorsIn } from '../../src/daemon/door.ts';
import { planOf } from '../../src/daemon/policy-source.ts';
import { eventOf, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { killAndWait } from '../support/processes.ts';
import { Workspace } from '../support/workspace.ts';

/** Its admission makes the file `asked-NAME`, and then waits while there is a `hold-NAME`. */
function edition(name: string): string {
  const wait = `touch asked-${name}; while [ -e hold-${name} ]; do sleep 0.05; done; exec "$@"`;
  const p = providerOf(['sh', '-c', wait, 'sh', ...puppet().transport.argv]);
  return policyOf({
    agents: { claude: { adapter: 'claude', argv: ['sh', '-c', 'exec sleep 60'] } },
    providers: { p },
    events: { 'tool.before': eventOf([stepOf('p', 'observe', ['observe'], 'report')]) },
  });
}

async function launched() {
  const space = new Workspace({ 'policy.json': edition('old') });
  const launch = space.startReins(['run', '--config', 'policy.json', 'claude']);
  await expect.poll(() => space.audit()).toHaveLength(1);
  space.write({ 'policy.json': edition('new') });
  return { space, ...launch };
}

async function expectNewPolicy(space: Workspace): Promise<void> {
  const { revision } = planOf({ text: edition('new') }).plan;
  const status = async () => (await DaemonClient.find(space.stateDir))?.call('status', {});
  await expect.poll(status).toMatchObject({ bindings: [{ revision }] });
}

test('an agent that ends meanwhile is no failure', async () => {
  const { space, child, done } = await launched();
  space.write({ 'hold-new': '' });
  const reloaded = space.reins(['daemon', 'reload']);
  await expect.poll(() => space.has('asked-new')).toBe(true);
  child.kill();
  await done;
  rmSync(space.path('hold-new'));
  expect(await reloaded).toMatchObject({ status: 0, stdout: 'Reloaded 0 of 0.\n' });
});

test('a running agent whose record is damaged is one', async () => {
  const { space } = await launched();
  for (const door of doorsIn(space.stateDir)) writeFileSync(`${doorFolder(door)}/door.json`, 'damaged');
  expect(await space.reins(['daemon', 'reload'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('0 of 1'),
  });
});

test('an agent that has lost its daemon comes back under the new policy', async () => {
  const { space, child } = await launched();
  child.kill('SIGSTOP');
  onTestFinished(() => void child.kill('SIGCONT'));
  await killAndWait(space.daemonPid());
  expect(await space.reins(['daemon', 'reload'])).toMatchObject({ status: 0, stdout: 'Reloaded 1 of 1.\n' });
  child.kill('SIGCONT');
  await expectNewPolicy(space);
});

test('so does one whose old policy is being admitted again', async () => {
  const { space } = await launched();
  space.write({ 'hold-old': '' });
  rmSync(space.path('asked-old'));
  await killAndWait(space.daemonPid());
  await expect.poll(() => space.has('asked-old')).toBe(true);
  expect(await space.reins(['daemon', 'reload'])).toMatchObject({ status: 0, stdout: 'Reloaded 1 of 1.\n' });
  rmSync(space.path('hold-old'));
  await expectNewPolicy(space);
});
