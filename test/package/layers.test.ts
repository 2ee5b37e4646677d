import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';

const BELOW_DAEMON = ['engine', 'process', 'config', 'providers', 'hosts', 'audit', 'telemetry', 'transcripts'];

/** What each folder of src/ may import, besides itself and diagnostics. docs/architecture.md shows the same. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  diagnostics: [],
  process: [],
  engine: [],
  config: ['engine'],
  providers: ['engine', 'process'],
  hosts: ['engine', 'process', 'config'],
  transcripts: ['engine', 'process', 'hosts'],
  audit: ['engine'],
  telemetry: ['engine'],
  daemon: BELOW_DAEMON,
  kernel: [...BELOW_DAEMON, 'daemon'],
  fleet: [...BELOW_DAEMON, 'daemon'],
};
const FACES = ['cli', 'console', 'index.ts'];

const sources = readdirSync(packageFile('src'), { recursive: true, encoding: 'utf8' }).filter((file) =>
  /\.tsx?$/.test(file),
);
const importsOf = (file: string) =>
  [...readFileSync(packageFile(`src/${file}`), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(
    ([, name = '']) => name,
  );
const folderOf = (file: string) => file.split('/')[0] ?? '';

test('each folder imports only from those below it', () => {
  const faults = sources
    .filter((file) => !FACES.includes(folderOf(file)))
    .flatMap((file) => {
      const allowed = [
        folderOf(file),
        'diagnostics',
        ...(MAY_IMPORT[folderOf(file)] ?? expect.fail(`${file} is in no known folder`)),
      ];
      const targets = importsOf(file).filter((name) => name.startsWith('.'));
      return targets
        .filter((name) => !allowed.includes(folderOf(normalize(join(dirname(file), name)))))
        .map((name) => `${file} imports ${name}`);
    });
  expect(faults).toEqual([]);
});

test('the engine imports no module that could do I/O', () => {
  const engine = sources.filter((file) => folderOf(file) === 'engine');
  expect(engine.flatMap(importsOf).filter((name) => !name.startsWith('.'))).toEqual([]);
});
