import { chmodSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { OneShot } from '../../src/process/one-shot.ts';
import { Spare } from '../../src/process/spare.ts';
import { PLAIN_PATH, start } from '../support/command.ts';
import { shellCall } from '../support/scene.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { invocation, isRunning, linesOf, open, SCRIPTED, scripted } from './support.ts';

const WITH_CHILD = 'echo $$ >> pids; sleep 300 </dev/null >/dev/null 2>&1 & echo $! >> pids';
const pidsIn = (folder: string) => linesOf(folder, 'pids').map(Number);

async function expectAllGone(pids: number[], count: number): Promise<void> {
  expect(pids).toHaveLength(count);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
}

describe('a faulty provider fails and leaves no process', () => {
  test.each([
    ['hangs and ignores SIGTERM', 'trap "" TERM; wait', 'deadline_exceeded'],
    ['exits but leaves a child on its stdout', 'cat >/dev/null; sleep 300 & exit', 'deadline_exceeded'],
    ['exits with a status', 'exit 3', 'exit'],
    ['crashes', 'kill -KILL $$', 'exit'],
    ['floods stdout', 'yes', 'stdout_limit'],
    ['floods stderr', 'yes >&2', 'stderr_limit'],
    ['prints nothing', 'cat >/dev/null', 'protocol'],
    ['does not read its request', 'exit', 'incomplete_input'],
  ])('when it %s', async (_name, script, code) => {
    const { provider, folder } = open(['sh', '-c', `${WITH_CHILD}; ${script}`]);
    const budgetMs = code === 'deadline_exceeded' ? 1500 : 30_000;
    const asked = provider.invoke({ ...invocation(shellCall('x'.repeat(500_000))), budgetMs });
    await expect(asked).rejects.toMatchObject({ name: 'ProviderFailure', code });
    await expectAllGone(pidsIn(folder), 2);
  });

  test('when it is closed in the middle of a call', async () => {
    const { provider, folder } = open(['sh', '-c', `${WITH_CHILD}; wait`]);
    const asked = provider.describe().catch((thrown) => thrown);
    await expect.poll(() => pidsIn(folder)).toHaveLength(2);
    await provider.close();
    expect(await asked).toMatchObject({ code: 'cancelled' });
    await expectAllGone(pidsIn(folder), 2);
  });

  test('when its owner is killed with SIGKILL', async () => {
    const cwd = scratchFolder();
    const tsx = createRequire(import.meta.url).resolve('tsx');
    const { child } = start([process.execPath, '--import', tsx, packageFile('test/providers/programs/owner.ts')], {
      cwd,
    });
    try {
      await expect.poll(() => pidsIn(cwd).filter(isRunning)).toHaveLength(2);
    } finally {
      child.kill('SIGKILL');
    }
    await expectAllGone(pidsIn(cwd), 2);
  });
});

test('the group is killed after a successful call too', async () => {
  const { provider, folder } = open(['sh', '-c', `${WITH_CHILD}; exec python3 "$0"`, SCRIPTED]);
  writeFiles(folder, { 'script.json': '{}' });
  expect(await provider.invoke(invocation())).toEqual([]);
  await expectAllGone(pidsIn(folder), 2);
});

test('timeout_ms caps a longer budget, and its largest value works', async () => {
  const { provider } = open(['sleep', '300'], { spec: { timeoutMs: 50 } });
  await expect(provider.invoke(invocation())).rejects.toThrow('did not answer within 50 ms');
  expect(await scripted({}, { spec: { timeoutMs: 2 ** 32 - 1 } }).provider.checkConfig()).toEqual([]);
});

test('max_output_bytes is exact', async () => {
  const raw = '{"api_version":"aw-provider/v1alpha1","request_id":"$ID","status":"ok"}';
  const size = raw.length - '$ID'.length + crypto.randomUUID().length + '\n'.length;
  expect(await scripted({ raw }, { spec: { maxOutputBytes: size } }).provider.checkConfig()).toEqual([]);
  const tight = scripted({ raw }, { spec: { maxOutputBytes: size - 1 } });
  await expect(tight.provider.checkConfig()).rejects.toMatchObject({ code: 'stdout_limit' });
});

test('a nonzero exit fails a good reply, and names an adapter that the provider may not know', async () => {
  const messageFor = (adapter: 'claude' | 'openclaw') =>
    scripted({ status: 1 }, { scene: { adapter } })
      .provider.invoke(invocation())
      .catch(({ message }) => message);
  expect(await messageFor('openclaw')).toBe('exited with status 1');
  expect(await messageFor('claude')).toMatch(/likely cause.*four adapter names.*claude/);
});

test('a program that cannot start says why', async () => {
  await expect(open(['no-such-program']).provider.describe()).rejects.toThrow(/not found/);
  const { provider, folder } = open(['./plain']);
  writeFiles(folder, { plain: '' });
  await expect(provider.describe()).rejects.toThrow(/not an executable/);
  const homeless = open(['sh'], { scene: { directory: join(folder, 'gone') } });
  await expect(homeless.provider.describe()).rejects.toThrow(/directory does not exist/);
  await expect(open(['./plain/below'], { scene: { directory: folder } }).provider.describe()).rejects.toMatchObject({
    code: 'start_failed',
  });
});

test("it runs from the launch's PATH and directory, with that environment and literal arguments", async () => {
  const bin = scratchFolder({
    report: `#!${process.execPath}\nrequire('fs').writeFileSync('seen', JSON.stringify([process.env, process.argv.slice(2)]))`,
  });
  chmodSync(join(bin, 'report'), 0o755);
  const env = { PATH: bin, 'ODD.NAME': 'a b' };
  const { provider, folder } = open(['report', '', '$HOME *'], { scene: { env } });
  await provider.describe().catch(() => {});
  const [seenEnv, args] = JSON.parse(readFileSync(join(folder, 'seen'), 'utf8'));
  // macOS adds this one to every process.
  expect({ ...seenEnv, __CF_USER_TEXT_ENCODING: undefined }).toEqual(env);
  expect(args).toEqual(['', '$HOME *']);
});

test('it can open its streams by name, in many calls at once', async () => {
  const script = 'echo note >/dev/stderr && cat /dev/stdin | python3 "$0" >/dev/stdout';
  const { provider, folder } = open(['sh', '-c', script, SCRIPTED]);
  writeFiles(folder, { 'script.json': '{}' });
  const calls = Array.from({ length: 12 }, () => provider.invoke(invocation()));
  expect(await Promise.all(calls)).toEqual(Array(12).fill([]));
});

describe('spares', () => {
  test('serve each call once warm, and are killed without a request', async () => {
    const { provider, started, received } = scripted();
    provider.warm();
    for (const count of [1, 2]) {
      await expect.poll(started).toHaveLength(count);
      await provider.invoke(invocation());
    }
    await expect.poll(started).toHaveLength(3);
    await provider.close();
    expect(started().filter(isRunning)).toEqual([]);
    expect(received().map(({ pid }) => pid)).toEqual(started().slice(0, 2));
  });

  test('are not used once dead', async () => {
    const { provider, started } = scripted();
    provider.warm();
    await expect.poll(started).toHaveLength(1);
    const [pid = Number.NaN] = started();
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(await provider.invoke(invocation())).toEqual([]);
  });

  function waiting(made: OneShot[]): () => OneShot {
    return () => {
      const process = new OneShot({ argv: ['cat'], cwd: '/', env: { PATH: PLAIN_PATH } }, { stdout: 1, stderr: 1 });
      made.push(process);
      return process;
    };
  }

  test('are replaced when idle, but not for ever', async () => {
    const made: OneShot[] = [];
    new Spare(waiting(made), { refillMs: 1, idleMs: 20, renewals: 2 }).refill();
    await expect.poll(() => made.map(({ usable }) => usable)).toEqual([false, false, false]);
  });

  test('are few, however many providers there are', async () => {
    const made: OneShot[] = [];
    const spares = Array.from({ length: 12 }, () => new Spare(waiting(made)));
    for (const spare of spares) spare.refill();
    await expect.poll(() => made).toHaveLength(12);
    expect(made.filter(({ usable }) => usable)).toHaveLength(8);
    await Promise.all(spares.map((spare) => spare.drop()));
  });
});
