import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadTrustedAgentFile } from '../../src/cli/agent-file.ts';
import { THIS_PLATFORM } from '../../src/kernel/distribution/cache.ts';
import { block } from '../hcl/support.ts';
import { writeFiles } from '../support/scratch.ts';
import { archiveOf, OTHER_PLATFORM, programOf, sha256 } from './forge.ts';
import { lockedAt, projectWithForge, refused } from './project.ts';

const outputOf = (program = '') => execFileSync(program, { encoding: 'utf8' });

test.each(['github.com', 'gitlab.com'] as const)('takes the newest match from any page of %s', async (host) => {
  const { forge, lock, lockText, resolve } = await projectWithForge({ host });
  for (const version of ['2.0.0', '1.9.0', '1.11.0-rc1', 'nightly', '1.10.0', '1.2.0']) forge.publish(version);
  forge.publish('1.12.0').draft = true;
  expect(await resolve()).toBe('not_locked');
  expect(await lock()).toMatchObject(lockedAt('1.10.0'));
  expect(lockText()).toContain('lock_file_version = 1\n');
  expect(lockText()).toContain(`"${THIS_PLATFORM}" = "sha256:${sha256(programOf('1.10.0'))}"`);
  expect(outputOf(await resolve())).toBe(`1.10.0 ${THIS_PLATFORM}\n`);
});

test.each([
  ['github.com', 'GITHUB_TOKEN', 'GITLAB_TOKEN'],
  ['gitlab.com', 'GITLAB_TOKEN', 'GITHUB_TOKEN'],
] as const)('a private repository on %s gets its own token, and no other origin does', async (host, own, other) => {
  const { forge, env, lock } = await projectWithForge({ host, token: 'the-token' });
  forge.publish('1.0.0');
  env[other] = 'the-token';
  expect(await lock()).toMatchObject({
    diagnostics: [{ code: 'not_found', line: 2, message: expect.stringContaining(own) }],
  });
  env[own] = 'the-token\n';
  expect(await lock()).toMatchObject(lockedAt('1.0.0'));
  const stored = forge.requests.filter(({ origin }) => origin === 'storage');
  expect(stored.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
});

test('a GitLab guest, who is shown no tags, is told so', async () => {
  const { forge, lock } = await projectWithForge({ host: 'gitlab.com' });
  forge.mishaps.push((_, response) => response.end('[{"name":"Release-1","assets":{"links":[]}}]'));
  expect(await lock()).toMatchObject({ diagnostics: [{ message: expect.stringContaining('Reporter') }] });
});

test('the checksum may stand in any of several files', async () => {
  const { forge, lock } = await projectWithForge();
  const { files } = forge.publish('1.0.0');
  const archive = `tool_1.0.0_${THIS_PLATFORM}.tar.gz`;
  files.set('tool_1.0.0_checksums.txt', `${sha256('')}\n${sha256('')}  another.tar.gz\n`);
  files.set(`${archive}.sha256`, `${sha256(files.get(archive) ?? '')}\n`);
  expect(await lock()).toMatchObject(lockedAt('1.0.0'));
});

test('a lock stays until it is upgraded or outgrown, and keeps its platforms', async () => {
  const { forge, lock, lockText, require, resolve } = await projectWithForge();
  forge.publish('1.0.0');
  await lock('--platform', OTHER_PLATFORM);
  forge.publish('1.1.0');
  forge.publish('2.0.0');
  const asked = forge.requests.length;
  expect(await lock()).toMatchObject({ ...lockedAt('1.0.0'), changed: false });
  expect(forge.requests).toHaveLength(asked);
  expect(await lock('--upgrade')).toMatchObject(lockedAt('1.1.0'));
  require('>= 2');
  expect(await resolve()).toBe('stale_lock');
  expect(await lock()).toMatchObject(lockedAt('2.0.0'));
  expect(lockText()).toContain(sha256(programOf('2.0.0', OTHER_PLATFORM)));
  require('>= 3');
  expect(await lock()).toMatchObject(refused('no_release'));
  expect(lockText()).toContain('"2.0.0"');
});

test('a changed program is not run, and a changed release is not taken', async () => {
  const { forge, cache, lock, lockText, resolve } = await projectWithForge();
  forge.publish('1.0.0');
  await lock();
  const [program = '', text] = [await resolve(), lockText()];
  appendFileSync(program, 'echo more\n');
  expect(await resolve()).toBe('checksum_mismatch');
  await lock();
  expect(await resolve()).toBe(program);
  rmSync(cache, { recursive: true });
  forge.publish('1.0.0', archiveOf({ path: 'tool', content: 'another program' }));
  expect(await lock('--upgrade')).toMatchObject(refused('checksum_mismatch'));
  expect([await resolve(), lockText()]).toEqual(['not_downloaded', text]);
});

test('a lock file from another platform is refused until this one is added', async () => {
  const { forge, directory, lock, lockText, resolve } = await projectWithForge();
  forge.publish('1.0.0');
  await lock('--platform', OTHER_PLATFORM);
  const whole = lockText() ?? '';
  writeFiles(directory, { '.agent/agent.lock.hcl': whole.replace(new RegExp(`.*${THIS_PLATFORM}.*\n`), '') });
  forge.publish('1.1.0');
  expect(await resolve()).toBe('missing_platform');
  await lock();
  expect(lockText()).toBe(whole);
});

test("nothing is kept of a release that fails the publisher's checksum or has none", async () => {
  const { forge, cache, lock, lockText } = await projectWithForge();
  const { files } = forge.publish('1.0.0');
  const archive = `tool_1.0.0_${THIS_PLATFORM}.tar.gz`;
  files.set(archive, archiveOf({ path: 'tool', content: 'another program' }));
  expect(await lock()).toMatchObject(refused('checksum_mismatch'));
  files.delete('tool_1.0.0_checksums.txt');
  expect(await lock()).toMatchObject(refused('missing_checksum'));
  files.delete(archive);
  expect(await lock()).toMatchObject(refused('missing_asset'));
  expect([lockText(), ...readdirSync(`${cache}/reins/providers`)]).toEqual([undefined]);
});

test('locking keeps a trusted file trusted, and does not trust another', async () => {
  const { forge, directory, env, lock, reins } = await projectWithForge();
  const open = () => loadTrustedAgentFile({ directory, env, whenUntrusted: 'refuse' });
  forge.publish('1.0.0');
  await lock();
  await expect(open()).rejects.toThrow('not trusted yet');
  await reins('trust');
  forge.publish('1.1.0');
  await lock('--upgrade');
  expect((await open()).distribution.locked.get('tool')?.version).toBe('1.1.0');
});

test('dev_overrides needs no lock, and leaves what is locked for others', async () => {
  const { forge, configure, directory, lock, lockText, resolve } = await projectWithForge();
  forge.publish('1.0.0');
  configure(block('dev_overrides', 'tool = "/bin/sh"'));
  expect(await lock()).toMatchObject({ providers: [], overridden: ['tool'] });
  expect([await resolve(), lockText(), forge.requests]).toEqual(['/bin/sh', undefined, []]);
  configure('');
  await lock();
  configure(block('dev_overrides', `tool = "${directory}/agent.hcl"`));
  expect(await lock('--upgrade')).toMatchObject({ ...lockedAt('1.0.0'), changed: false });
  expect(await resolve()).toBe('not_a_program');
});

test("the mirror with the longest prefix serves, with its own token and not the forge's", async () => {
  const { forge, configure, env, lock } = await projectWithForge({ token: 'for-the-mirror' });
  forge.publish('1.0.0');
  const mirror = (prefix: string, url: string) =>
    block('mirror', `prefix = "${prefix}"`, `url = "${url}"`, 'auth = env("MIRROR")');
  const wrong = `${forge.url}/wrong`;
  configure(
    block(
      'registry_mirror',
      `default = "${wrong}"`,
      mirror('github.com/', wrong),
      mirror('github.com/org/', forge.url),
    ),
  );
  env.GITHUB_TOKEN = 'for-the-forge';
  expect((await lock()).diagnostics[0]).toMatchObject({ code: 'unset_variable' });
  env.MIRROR = 'for-the-mirror';
  expect(await lock()).toMatchObject(lockedAt('1.0.0'));
  expect(forge.requests[0]?.path).toBe('/github.com/org/tool/index.json');
  expect(JSON.stringify(forge.requests)).not.toContain('for-the-forge');
});
