import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDistribution } from '../../src/config/agent/distribution.ts';
import { formatLockFile, readLockFile } from '../../src/config/agent/lock-file.ts';
import { readHcl } from '../../src/config/hcl/reading.ts';
import { Section } from '../../src/config/hcl/section.ts';
import { Refusal } from '../../src/diagnostics/diagnostic.ts';
import { newestMatch, satisfies } from '../../src/kernel/distribution/versions.ts';
import { block, brief } from '../hcl/support.ts';
import { scratchFolder } from '../support/scratch.ts';

test.each([
  ['~> 1.2.3', ['1.2.3', '1.2.10'], ['1.2.2', '1.3.0', '1.20.0']],
  ['~> 1.2', ['1.2.0', '1.9.9'], ['1.1.9', '2.0.0', '10.2.0']],
  ['~> 0.4', ['0.4.0', '0.9.0'], ['1.0.0']],
  ['~> 1', ['1.0.0', '1.5.0'], ['2.0.0']],
  ['1.2', ['1.2.0', '1.2.0+build'], ['1.2.1', '1.2.0-rc1']],
  ['<= 1.2', ['1.2.0'], ['1.2.1']],
  ['> 1.2', ['1.2.9'], ['1.2.0']],
  ['>=1.0,<2.0, != 1.5.0', ['1.4.0', '1.5.1'], ['1.5.0', '2.0.0', '1.6.0-rc1']],
  ['1.3.0-rc1', ['1.3.0-rc1'], ['1.3.0', '1.3.0-rc2']],
  ['>= 2.1.0-rc1', ['2.1.0'], ['2.1.0-rc1', '2.1.0-rc2']],
  ['>= 0', ['0.0.1'], ['1.0', 'latest', '01.0.0', '1.0.0,2.0.0']],
])('%s', (constraint, taken, left) => {
  expect([...taken, ...left].filter((version) => satisfies({ version }, constraint))).toEqual(taken);
});

test('a release that its forge marks as a pre-release must be named', () => {
  const releases = [{ version: '1.10.0', isPrerelease: true }, { version: '1.9.0' }];
  expect([newestMatch(releases, '~> 1.0'), newestMatch(releases, '1.10')]).toEqual(releases.toReversed());
});

const LOCKED = {
  source: 'github.com/org/tool',
  version: '1.0.0',
  resolvedAt: '2026-01-02T03:04:05Z',
  checksums: { linux_amd64: `sha256:${'a'.repeat(64)}` },
};

test('a lock file reads back as it was written, whatever its names hold', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\${}%\n\r #'), minLength: 1 });
  const property = fc.property(text, text, (name, category) => {
    const locked = new Map([[name, { ...LOCKED, category }]]);
    const { reading, body } = readHcl(Buffer.from(formatLockFile(locked)), undefined);
    expect(body && readLockFile(Section.root(body, reading))).toEqual(locked);
  });
  fc.assert(property, { seed: 1 });
});

function faultsOf(files: Record<string, string>): string[] {
  const HOME = scratchFolder(files);
  try {
    readDistribution(join(HOME, 'agent.hcl'), { env: { HOME }, unset: 'warning' });
    return [];
  } catch (failure) {
    if (failure instanceof Refusal) return brief(failure.diagnostics);
    throw failure;
  }
}

const lockText = formatLockFile(new Map([['a', LOCKED]]));
test.each([
  ['lock_file_version = 2\nsomething_new {}\n', 'newer_lock_file lock_file_version'],
  ['', 'missing_field lock_file_version'],
  [lockText.replace('1.0.0', '~> 1.0.0'), 'invalid_format provider.a.version'],
  [lockText.replace('sha256:a', 'sha256:/'), 'invalid_format provider.a.checksums.linux_amd64'],
  [lockText.replace('linux_amd64', '../up'), 'invalid_name provider.a.checksums'],
  [`<<<<<<< HEAD\n${lockText}`, 'syntax'],
])('the lock file %j is refused', (text, fault) =>
  expect(faultsOf({ '.agent/agent.lock.hcl': text })).toEqual([fault]),
);

const mirror = (url: string, ...items: string[]) =>
  block('registry_mirror', block('mirror', 'prefix = "a"', `url = "${url}"`, ...items));
test.each([
  ['settings {}', 'unknown_block settings'],
  ['dev_overrides { a = "bin/a" }', 'invalid_format dev_overrides.a'],
  [mirror('https://mirror.example', 'auth = "literal"'), 'literal_secret registry_mirror.mirror.auth'],
  [mirror('https://mirror.example', 'auth = "Bearer ${env("A")}"'), 'literal_secret registry_mirror.mirror.auth'],
  [mirror('http://mirror.example'), 'invalid_format registry_mirror.mirror.url'],
  [mirror('https://user:password@mirror.example'), 'invalid_format registry_mirror.mirror.url'],
])('the config.hcl %j is refused', (text, fault) =>
  expect(faultsOf({ '.config/agent/config.hcl': text })).toEqual([fault]),
);
