// `reins pause` on file systems that are really full or read-only: small ones, in a mount namespace of the test's own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { pauseFileOf, sparePauseFile } from '../../src/daemon/pause.ts';
import { TEMPORARY_FOLDER } from '../../src/daemon/place.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { REINS, run } from '../support/command.ts';

const HOME = '/tmp/home';
const reins = REINS.map(quoteForShell).join(' ');
const atTerminal = (args: string) => `script -qec ${quoteForShell(`${reins} ${args}`)} /dev/null`;
const SPARE = sparePauseFile(pauseFileOf({ HOME }));

/** A shell with an empty /tmp, in which HOME is a disk of its own. All of its processes end with the test. */
async function machine() {
  const root = quoteForShell(process.cwd());
  // The checkout may itself lie under /tmp.
  const setUp = `cd ${root} && mount -t tmpfs none /tmp && mkdir -p ${root} ${HOME} && mount -c --rbind . ${root} &&
    mount -t tmpfs -o size=8m,nr_inodes=64 none ${HOME} && echo ready && while read -r _; do :; done`;
  const holder = spawn('unshare', ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c', setUp]);
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  const inside = ['nsenter', `--mount=/proc/${holder.pid}/ns/mnt`, `--pid=/proc/${holder.pid}/ns/pid_for_children`];
  const sh = (command: string, input?: string) =>
    run([...inside, 'sh', '-c', `cd; ${command}`], { cwd: '/', env: { HOME }, input });
  const hook = (await sh(`${reins} hook claude --print`)).stdout;
  const answerTo = async (command: string) => {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } };
    const { stdout, stderr } = await sh(hook, JSON.stringify({ session_id: 'one', cwd: HOME, ...call }));
    return stdout + stderr;
  };
  expect(await answerTo('true')).toBe('{}\n');
  return { sh, answerTo, stopDaemon: () => sh(`${reins} daemon stop`) };
}

test('a pause works on a disk with no room for a byte or a file, even if /tmp has none either', async () => {
  const { sh, answerTo, stopDaemon } = await machine();
  await stopDaemon();
  await sh('mount -o remount,ro,bind /tmp; cat /dev/zero >full; for n in $(seq 64); do touch $n; done');
  expect((await sh('touch one-more')).stderr).toContain('No space left');

  expect(await answerTo('true')).toMatch(/deny.*reins pause 15m/);
  expect(await sh(atTerminal('pause 15m'))).toMatchObject({ status: 0 });
  expect(await answerTo('true')).toBe('{}\n');
  await sh(atTerminal('pause 0'));
  expect(await answerTo('true')).toContain('deny');
});

test('a pause works on a read-only disk, and what an agent or another user leaves in /tmp is no pause', async () => {
  const { sh, answerTo, stopDaemon } = await machine();
  expect(await answerTo(`touch -d '1 hour' ${SPARE}`)).toContain('self.state');
  await sh(`mkdir -m 700 ${TEMPORARY_FOLDER}; touch -d '1 hour' ${SPARE}`);
  expect(await answerTo('cat .env')).toContain('Blocked by Reins');

  await stopDaemon();
  await expect.poll(() => sh(`mount -o remount,ro ${HOME}`)).toMatchObject({ status: 0 });
  for (const spoil of [
    `chmod 777 ${TEMPORARY_FOLDER}`,
    `mkdir -m 700 /tmp/other; mv ${SPARE} /tmp/other; rmdir ${TEMPORARY_FOLDER}; ln -s other ${TEMPORARY_FOLDER}`,
  ]) {
    await sh(spoil);
    expect(await answerTo('true')).toMatch(/deny.*reins pause 15m/);
    expect(await sh(atTerminal('pause 15m'))).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('by its own name'),
    });
  }

  await sh(`rm ${TEMPORARY_FOLDER}`);
  expect((await sh(atTerminal('pause 15m'))).stdout).toContain('The state folder cannot be written');
  expect(await answerTo('true')).toBe('{}\n');
  await sh(atTerminal('pause 0'));
  expect(await answerTo('true')).toContain('deny');
  await sh(`${atTerminal('pause 15m')}; mount -o remount,rw ${HOME}`);
  expect(await answerTo('cat .env')).toContain('Blocked by Reins');
});
