import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { firstOperand, override, splitStart } from '../../src/hosts/codex/command-line.ts';
import { codex } from '../../src/hosts/codex/index.ts';
import { trustEdit } from '../../src/hosts/codex/trust-edit.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { expectLabels, launchOf, messageOf } from './command-hosts.ts';

describe('payloads', () => {
  test("give their events, but for a restart after compaction and a subagent's task", () => {
    expectLabels(codex, ({ source, prompt }) => source === 'compact' || prompt === 'SUB-TASK');
  });

  test('a patch names its files, and is no command', () => {
    expect(messageOf(codex, 'PreToolUse', 'Update File').call?.tool?.intent).toEqual({
      files: [{ access: 'edit', path: '/home/user/project/new.txt' }],
    });
  });

  test('a rewrite that Codex would apply only in part is denied', () => {
    const answer = (word: string, input: Record<string, string>) =>
      codex.encode(messageOf(codex, 'PreToolUse', word), { verdict: 'rewritten', input });
    expect(answer('echo hello', { command: 'ls' }).body).toMatchObject({
      hookSpecificOutput: { updatedInput: { command: 'ls' } },
    });
    expect(answer('mcp__demo', { text: 'new' }).instead).toBeUndefined();
    for (const input of [{ command: 'ls', workdir: '/' }, { cmd: 'ls' }] as Record<string, string>[]) {
      expect(answer('echo hello', input)).toMatchObject({
        instead: 'deny',
        body: { hookSpecificOutput: { permissionDecision: 'deny' } },
      });
    }
  });

  test.each([
    ['new', 'new'],
    ['', '(empty)'],
    [
      {
        content: [
          { type: 'text', text: 'a' },
          { type: 'image', data: 'x' },
          { type: 'resource', resource: { text: 'b' } },
        ],
      },
      'a\n[Reins left out a part that is not text.]\nb',
    ],
    [{ content: [], structuredContent: { a: 1 } }, '{"a":1}'],
    [{ rows: [1] }, '{"rows":[1]}'],
  ])('the result %j goes back as text', (result, reason) => {
    expect(codex.encode(messageOf(codex, 'PostToolUse'), { verdict: 'redacted', result })).toEqual({
      body: { decision: 'block', reason },
    });
  });
});

describe('a launch', () => {
  test.each([
    '--remote unix://',
    'exec --cloud hello',
    '-m o3 app-server',
    'agents',
    'exec --disable hooks',
    '--disable=codex_hooks',
    '-c features.hooks=false',
    '-cfeatures.hooks=false',
    '--config=features={}',
    'exec resume -c hooks.state={}',
    '-c "hooks"={}',
    '--enable unified_exec_tty',
  ])('refuses %s', async (line) => {
    await expect(launchOf(codex, { args: line.split(' ') })).rejects.toThrow('the policy could not be enforced');
  });

  test.each([
    '--enable hooks',
    '-c model=hooks',
    'exec agents',
    '-m agents',
    'exec -- --cloud',
    '--disable unified_exec_tty',
  ])('takes %s', async (line) => {
    await expect(launchOf(codex, { args: line.split(' ') })).resolves.toBeDefined();
  });

  test('is refused if the program ends without listing its hooks', async () => {
    await expect(launchOf(codex, { argv: ['/bin/echo'], directory: '/' })).rejects.toThrow('did not say which hooks');
  });

  test("tells a wrapper's words from Codex's", () => {
    expect(splitStart(['npx', '-y', '@openai/codex', '-m', 'codex-mini'])).toEqual({
      start: ['npx', '-y', '@openai/codex'],
      words: ['-m', 'codex-mini'],
    });
    expect(splitStart(['./agent', '--quiet', 'exec'])).toEqual({ start: ['./agent', '--quiet'], words: ['exec'] });
    expect(firstOperand(['-c', 'a=b', '--oss', 'resume'])).toBe('resume');
  });

  test('passes any text through an override', () => {
    const property = fc.property(fc.string({ unit: 'binary' }), (text) => {
      const value = { [`key ${text}`]: [{ text, timeout: 3 }] };
      expect(parse(override('hooks', value)[1] ?? '')).toEqual({ hooks: value });
    });
    fc.assert(property, { seed: 1, examples: [['\x7f']] });
  });
});

describe('installing', () => {
  const edit = trustEdit('config.toml', new Map([['/a "b"/hooks.json:stop:0:0', 'sha256:new']]));
  const record = { '/a "b"/hooks.json:stop:0:0': { trusted_hash: 'sha256:new' } };

  test.each([
    '',
    '# mine\nmodel = "o3" # why\n',
    'model = "o3"\r\n\r\n[tui]\r\nbig = 9007199254740993\r\n',
    '[hooks.state."other:stop:0:0"]\ntrusted_hash = "x"\n',
  ])('adds trust to %j once, and takes it out again', (text) => {
    const added = edit.add(text);
    expect(parse(added, { integersAsBigInt: true })).toMatchObject({ hooks: { state: record } });
    expect(edit.add(added)).toBe(added);
    expect(edit.remove(added)).toBe(text);
  });

  test('keeps what Codex has added since, and switches on a hook that was switched off', () => {
    const later = '\n[projects."/p"]\ntrust_level = "trusted"\n';
    const changed = `${edit.add('model = "o3"\n')}enabled = false\n${later}`;
    expect(edit.remove(changed)).toBe(`model = "o3"\n${later}`);
    expect(parse(edit.add(changed)).hooks).toEqual({ state: record });
  });

  test('takes the place of a record that a deleted hook left', () => {
    const stale = `[hooks.state."/a \\"b\\"/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:old"`;
    expect(parse(edit.add(stale)).hooks).toEqual({ state: record });
  });

  test.each([
    ['config.toml', 'model = "o3"\nsecret-value\n', /not valid TOML\. See line 2/],
    ['config.toml', 'hooks = { state = {} }\n', /inline table/],
    ['hooks.json', '// mine\n{}\n', /has a comment/],
  ])('leaves a %s of %j alone', async (name, text, message) => {
    const space = new Workspace();
    writeFiles(space.home, { [`.codex/${name}`]: text });
    const { status, stderr } = await space.reins(['install', 'codex']);
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toContain('secret-value');
    expect(readFileSync(join(space.home, '.codex', name), 'utf8')).toBe(text);
  });

  test('is undone byte for byte', async () => {
    const space = new Workspace();
    const files = { '.codex/config.toml': '\uFEFFmodel = "o3"', '.codex/hooks.json': '{"hooks":{"Stop":[]}}' };
    writeFiles(space.home, files);
    for (const verb of ['install', 'install', 'uninstall'])
      expect(await space.reins([verb, 'codex'])).toMatchObject({ status: 0 });
    for (const [name, text] of Object.entries(files)) expect(readFileSync(join(space.home, name), 'utf8')).toBe(text);
  });
});
