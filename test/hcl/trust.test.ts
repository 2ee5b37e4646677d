import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadTrustedAgentFile } from '../../src/cli/agent-file.ts';
import { Refusal } from '../../src/diagnostics/diagnostic.ts';
import { reins } from '../support/command.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { block } from './support.ts';

const policy = (name: string, risk: string, action: string) =>
  block(`policy "${name}"`, `match = { risk = "${risk}" }`, `action = "${action}"`);
const AGENT = [
  block(
    'required_providers',
    'llm = { source = "builtin/openai" }',
    'server = { source = "builtin/mcp" }',
    'notes = { source = "builtin/instructions" }',
    'other = { source = "github.com/org/other", version = "1" }',
    'mine = { source = "github.com/org/mine", version = "1" }',
  ),
  block('provider "llm"', 'api_key = env("KEY")'),
  block(
    'provider "server"',
    'command = "node"',
    'args = ["tools/server.js"]',
    'environment { NODE_OPTIONS = "-r ./tools/first.js" }',
  ),
  block('provider "notes"', 'paths = ["NOTES.md"]'),
  policy('a', 'low', 'allow'),
  policy('b', 'high', 'deny'),
].join('');

async function trustedProject() {
  const directory = scratchFolder({
    'agent.hcl': AGENT,
    'tools/server.js': '',
    'tools/first.js': '',
    'tools/mine': '',
    'NOTES.md': '',
  });
  const HOME = scratchFolder({
    '.config/agent/config.hcl': block('dev_overrides', `mine = "${directory}/tools/mine"`),
  });
  const open = (env: object = { KEY: 'k' }) =>
    loadTrustedAgentFile({ directory, env: { HOME, ...env }, whenUntrusted: 'refuse' });
  const standing = (env?: object) =>
    open(env).then(
      () => 'trusted',
      (failure) => (failure instanceof Refusal ? failure.diagnostics[0]?.code : Promise.reject(failure)),
    );
  const trust = (...args: string[]) => reins(['trust', '--json', ...args], { cwd: directory, env: { HOME } });
  expect(await standing()).toBe('untrusted');
  expect((await trust()).status).toBe(0);
  return { directory, HOME, open, standing, trust };
}

test('trust needs no key, but running does', async () => {
  const { directory, HOME, open, standing } = await trustedProject();
  const { protectedFiles, warnings } = await open();
  const inProject = ['agent.hcl', '.agent/agent.lock.hcl', 'tools/first.js', 'tools/mine', 'tools/server.js'];
  expect(new Set(protectedFiles)).toEqual(
    new Set([...inProject.map((file) => join(directory, file)), join(HOME, '.config/agent/config.hcl')]),
  );
  expect(warnings).toMatchObject([{ code: 'dev_override', path: ['dev_overrides', 'mine'] }]);
  expect(await standing({})).toBe('unset_variable');
});

test('only a change that can start or send more needs approval', async () => {
  const { directory, standing, trust } = await trustedProject();
  const after = (files: Record<string, string>) => {
    writeFiles(directory, files);
    return standing();
  };
  expect(await after({ 'NOTES.md': 'new', 'agent.hcl': `# A comment\n${AGENT.replaceAll('\n', '\r\n  ')}` })).toBe(
    'trusted',
  );
  const laxer = [
    AGENT.replace('"KEY"', '"OTHER_KEY"'),
    AGENT.replace('api_key', 'base_url = "https://example.org"\napi_key'),
    AGENT.replace('"deny"', '"ask"'),
    AGENT.replace(policy('b', 'high', 'deny'), ''),
    AGENT + policy('c', 'critical', 'ask'),
  ];
  for (const text of laxer) expect(await after({ 'agent.hcl': text })).toBe('untrusted');
  expect(await after({ 'agent.hcl': AGENT + policy('c', 'critical', 'deny') })).toBe('trusted');
  for (const file of ['tools/server.js', 'tools/first.js', 'tools/mine', '.agent/agent.lock.hcl']) {
    expect(await after({ [file]: 'lock_file_version = 1\n' }), file).toBe('untrusted');
    await trust('agent.hcl');
    expect(await standing()).toBe('trusted');
  }
});

test('reins trust approves both files that it finds, or neither', async () => {
  const { directory, HOME, trust } = await trustedProject();
  await reins(['init', 'claude'], { cwd: directory, env: { HOME } });
  const { trusted } = JSON.parse((await trust()).stdout);
  expect(trusted).toMatchObject([{ file: join(directory, 'aw.yaml') }, { file: join(directory, 'agent.hcl') }]);
  writeFiles(directory, { 'agent.hcl': 'nonsense {}\n' });
  expect(JSON.parse((await trust()).stdout)).toMatchObject({ ok: false, diagnostics: [{ code: 'unknown_block' }] });
});
