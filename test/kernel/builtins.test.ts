import { spawnSync } from 'node:child_process';
import { chmodSync, linkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import type { JsonObject } from '../../src/engine/json.ts';
import { fitter } from '../../src/kernel/builtins/fit.ts';
import { openBuiltin } from '../../src/kernel/builtins/index.ts';
import { overwrite } from '../../src/kernel/builtins/text-file.ts';
import type { KernelServices } from '../../src/kernel/protocol.ts';
import { packageFile } from '../../src/process/installation.ts';
import { isRunning } from '../../src/process/liveness.ts';
import { Workspace } from '../support/workspace.ts';
import { ALLOW_ALL, agentWith, block } from './support.ts';

async function toolsOf(name: string, files: Record<string, string> = {}) {
  const space = new Workspace(files);
  const { configure } = await openBuiltin(name, { environment: [] });
  const config = { roots: [], max_timeout_ms: 20_000 };
  const place = { directory: space.project, project_root: space.project, env: space.env };
  const running = await configure({ ...place, config, kernel: {} as KernelServices });
  onTestFinished(() => running.close?.());
  const context = { signal: new AbortController().signal, progress() {} };
  const by = (method: 'invoke' | 'preview') => async (tool: string, input: JsonObject) =>
    (await running[method]?.({ call_id: 'a', tool, input, default_timeout_ms: 20_000 }, context))?.text ?? '';
  return { space, run: by('invoke'), preview: by('preview') };
}

test('bash gives both streams and the status, keeps to its time, and leaves nothing running', async () => {
  const { run } = await toolsOf('shell');
  const sh = (command: string, timeout_ms?: number) => run('bash', { command, timeout_ms });
  expect(await sh('echo 你好 > /dev/stderr; cat; exit 7')).toBe('你好\n\nExit status 7.');
  expect(await sh('sleep 600', 50)).toContain('Stopped after 50 ms');
  const pid = Number(await sh('sleep 600 & echo $!'));
  await expect.poll(() => isRunning(pid)).toBe(false);
  const flood = await sh('seq 1000000');
  expect(flood.length).toBeLessThan(1 << 20);
  expect(flood).toMatch(/^1\n2\n.*left out.*\n1000000\n$/s);
});

test('each command has a bash of its own, whatever the one before did to its own', async () => {
  const { space, run } = await toolsOf('shell');
  const sh = (command: string) => run('bash', { command });
  for (const command of ['cd /; export A=1; set -e; exec 1>&-', 'kill $$', 'kill -9 $PPID', 'kill 0', 'if', '']) {
    await sh(command);
    expect(await sh('echo "$PWD" "$A" $#\ncat <<E\ntwo\nE'), command).toBe(`${space.project}  0\ntwo\n`);
  }
  expect(await sh("printf 'a\\0b\\0'")).toBe('a\0b\0');
  expect(await sh(`wc -c <<E\n${'x'.repeat(199_999)}\nE`)).toMatch(/^ *200000\n$/);
  expect(await sh('kill -STOP $$')).toContain('Exit status');
  expect(await sh('echo still')).toBe('still\n');
});

test('an edit keeps a BOM and CRLF, takes its text literally, and is the diff that was shown', async () => {
  const { space, run, preview } = await toolsOf('filesystem', { 'a.txt': '\uFEFFone\r\ntwo\r\ntwo\r\n' });
  const edit = { path: 'a.txt', old_text: 'one\ntwo', new_text: '$&\n2' };
  expect(await preview('edit_file', edit)).toMatch(/^--- .*a\.txt\n.*\+2\r\n.*-two\r\n/s);
  await expect(run('edit_file', { ...edit, old_text: 'two' })).rejects.toThrow('2 times');
  await run('edit_file', edit);
  expect(space.read('a.txt')).toBe('\uFEFF$&\r\n2\r\ntwo\r\n');
  expect(await run('read_file', { path: 'a.txt', offset: 2, limit: 1 })).toMatch(/^2\r\n.*offset 3/);
  writeFileSync(space.path('latin.txt'), Buffer.from('caf\xe9 one', 'latin1'));
  await expect(run('edit_file', { ...edit, path: 'latin.txt', old_text: 'one' })).rejects.toThrow('not UTF-8');
});

test('a file keeps its mode and its links, and its old text if there is no room for the new', () => {
  const space = new Workspace({ 'a.sh': 'one two three' });
  const file = space.path('a.sh');
  chmodSync(file, 0o750);
  linkSync(file, space.path('b.sh'));
  for (const text of ['é', 'longer than before', '', 'old']) {
    overwrite(file, text);
    expect([space.read('b.sh'), statSync(file).mode & 0o777]).toEqual([text, 0o750]);
  }
  const script = `import('${packageFile('src/kernel/builtins/text-file.ts')}').then((m) => m.overwrite('${file}', 'x'.repeat(1e7)))`;
  const limited = ['-c', 'ulimit -f 4096; exec "$@"', 'sh', process.execPath, '--import=tsx', '-e', script];
  expect(spawnSync('sh', limited, { encoding: 'utf8' }).stderr).toContain('EFBIG');
  expect(space.read('a.sh')).toBe('old');
});

test('the file tools stay in the project, whatever links say', async () => {
  const { space, run } = await toolsOf('filesystem', { '../outside.txt': 'Outside.' });
  symlinkSync(space.root, space.path('up'));
  symlinkSync(`${space.root}/new.txt`, space.path('dangling'));
  for (const path of ['../outside.txt', 'up/outside.txt', 'up/more/new.txt', '~/new.txt', 'dangling']) {
    await expect(run('write_file', { path, content: '' }), path).rejects.toThrow(/outside the folders|leads nowhere/);
  }
  await run('write_file', { path: 'deep/er/new.txt', content: 'New.' });
  expect(space.read('deep/er/new.txt')).toBe('New.');
});

test('search passes over ignored, hidden and linked files, in linear time', async () => {
  const files = { '.gitignore': 'built\n', 'built/a.ts': 'Needle', '.env': 'Needle', '../out.ts': 'Needle' };
  const { space, run } = await toolsOf('search', { ...files, 'src/a.ts': `${'a'.repeat(80)}!\r\nNeedle\r\n` });
  symlinkSync(`${space.root}/out.ts`, space.path('link.ts'));
  expect(await run('glob', { pattern: '*.ts' })).toBe('src/a.ts');
  expect(await run('grep', { pattern: 'needle$', ignore_case: true })).toBe('src/a.ts:2:Needle');
  expect(await run('grep', { pattern: '^(a+)+$' })).toBe('[Nothing matches]');
  await expect(run('glob', { pattern: '{..,src}/*.ts' })).rejects.toThrow('stays in its folder');
});

test('instructions and notes reach the model in the order of their blocks, within their budgets', async () => {
  const note = ['remember', { name: 'style', text: 'Use tabs.' }] as const;
  const { space, ask, requests } = await agentWith([[note]], {
    providers: { notes: 'instructions', memory: 'memory', commands: 'commands' },
    tools: ['memory.*'],
    profile: 'slash_commands = ["review"]',
    rest: `${ALLOW_ALL}provider "memory" {}\nprovider "commands" { prompts = { review = "Review $ARGUMENTS now." } }
      ${block('provider "notes"', { token_budget: 40, paths: ['AGENTS.md', 'CLAUDE.md', '**/MORE.md'] })}`,
    files: {
      'AGENTS.md': '\uFEFFBe brief.\r\n',
      'sub/MORE.md': `Kept.\n${'Too much. '.repeat(50)}`,
      '.env': 'A=hidden',
      '.agent/memory/._style.md': '\0\x05 What macOS leaves on a shared disk',
    },
  });
  symlinkSync('.env', space.path('CLAUDE.md'));
  expect((await ask()).stderr).toMatch(/CLAUDE\.md is left out.*token_budget runs out in sub\/MORE\.md/s);
  await ask('/review a.ts');
  expect(requests.at(-1)?.users).toEqual(['Review a.ts now.']);
  expect(requests.at(-1)?.system.split('\n\n').slice(1)).toEqual([
    ...['# Your note style', 'Use tabs.', '# AGENTS.md', 'Be brief.', '# sub/MORE.md'],
    'Kept.\n[The rest is over the token budget]',
  ]);
});

test('a section of one long line is cut at a word', () => {
  const fit = fitter({ log: async () => ({}) } as unknown as KernelServices);
  expect(fit([{ label: 'a', text: 'Twö words. '.repeat(50) }], 14)).toEqual([
    { label: 'a', text: 'Twö words. Twö\n[The rest is over the token budget]' },
  ]);
});
