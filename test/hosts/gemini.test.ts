import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { asObject } from '../../src/engine/json.ts';
import { gemini } from '../../src/hosts/gemini/index.ts';
import { Workspace } from '../support/workspace.ts';
import { expectLabels, launchOf, messageOf } from './command-hosts.ts';

describe('payloads', () => {
  test('give their events, but for the automatic check for compression', () => {
    expectLabels(gemini, ({ trigger }) => trigger === 'auto');
    expect(messageOf(gemini, 'Notification', '', { notification_type: 'Other' }).call).toBeUndefined();
  });

  test('a request for permission names a shell command, or no tool', () => {
    expect(messageOf(gemini, 'Notification').call?.tool?.intent.command).toBe('touch ask.ran');
    expect(messageOf(gemini, 'Notification', '', { details: { type: 'edit' } }).call).toMatchObject({
      event: 'permission.request',
      tool: undefined,
    });
  });

  test('a failed call is marked, and both its texts go back', () => {
    const message = messageOf(gemini, 'AfterTool', 'file_not_found');
    expect(message.call?.tool?.result?.status).toBe('error');
    const result = { llmContent: 'one', returnDisplay: 'screen', error: { message: 'two' } };
    expect(gemini.encode(message, { verdict: 'redacted', result }).body).toEqual({
      decision: 'deny',
      reason: 'one\ntwo',
    });
  });

  test('a change that only the screen would show does not turn an edit into an error', () => {
    const message = messageOf(gemini, 'AfterTool', 'Successfully modified');
    const result = { ...asObject(message.call?.tool?.result?.value), returnDisplay: 'masked' };
    expect(gemini.encode(message, { verdict: 'redacted', result })).toEqual({ body: {} });
  });

  test('a path counts as written and as Gemini CLI mends it', () => {
    const paths = (file_path: string) =>
      gemini.tools.interpret('write_file', { file_path }).files?.map(({ path }) => path);
    expect(paths('@/aw.yaml')).toEqual(['@/aw.yaml', 'aw.yaml']);
    expect(paths('%2Eenv')).toEqual(['%2Eenv', '.env']);
    expect(paths('100%.txt')).toEqual(['100%.txt']);
    expect(gemini.tools.interpret('read_many_files', { include: ['keys', 'a/**/*.pem', '*.md'] }).files).toEqual([
      { access: 'search', path: 'keys' },
      { access: 'search', path: 'a/', glob: '**/*.pem' },
      { access: 'search', path: '.', glob: '*.md' },
    ]);
  });
});

describe('a launch', () => {
  test.each(['--acp', '--experimental-acp', '--sandbox', '-s', '-ys', '--sandbox=true'])('refuses %s', async (word) => {
    await expect(launchOf(gemini, { args: [word] })).rejects.toThrow('the policy could not be enforced');
  });

  test.each([
    ['home/.gemini/settings.json', '\uFEFF// mine\r\n{"hooksConfig": {"enabled": false}}', 'hooksConfig.enabled'],
    ['project/.gemini/settings.json', '{"hooksConfig": {"enabled": "$HOOKS"}}', 'hooksConfig.enabled'],
    ['home/.gemini/settings.json', '{"security": {"allowedExtensions": ["x"]}}', 'security.allowedExtensions'],
    ['home/.gemini/settings.json', '{"tools": {"sandbox": "docker"}}', 'tools.sandbox'],
    ['home/.gemini/settings.json', '{"tools": {"sandbox": {"enabled": true}}}', 'tools.sandbox'],
    ['home/.gemini/settings.json', '{"tools": {"shell": {"backgroundCompletionBehavior": "inject"}}}', 'tools.shell'],
    ['.env', 'export GEMINI_SANDBOX="true"\r\n', 'GEMINI_SANDBOX'],
  ])('refuses %s with %j', async (file, text, cause) => {
    await expect(launchOf(gemini, {}, { [file]: text })).rejects.toThrow(cause);
  });

  test.each([
    [{ args: ['--sandbox=false', '--', '--acp'] }, {}],
    [{ argv: ['npx', '-s', '@google/gemini-cli'] as const }, {}],
    [{ env: { GEMINI_SANDBOX: 'false' } }, { 'home/.gemini/settings.json': '{"tools": {"sandbox": true}}' }],
    [{}, { 'home/.gemini/settings.json': '{"tools": {"sandbox": {"enabled": false}}}', 'project/.env/pyvenv.cfg': '' }],
  ])('takes %j', async (request, files) => {
    await expect(launchOf(gemini, request, files)).resolves.toBeDefined();
  });

  test('joins a list of extensions only if one is given', async () => {
    const argvOf = async (...args: string[]) => (await launchOf(gemini, { args })).argv;
    expect(await argvOf('-e', 'none', '--', 'hi')).toEqual([
      'gemini',
      '-e',
      'none',
      '--extensions=reins-0123abcd',
      '--',
      'hi',
    ]);
    expect(await argvOf('-p', 'hi')).toEqual(['gemini', '-p', 'hi']);
  });

  test('waits for proof of life, unless it opens no session', async () => {
    expect((await launchOf(gemini, { interactive: true })).interlockWithinMs).toBeGreaterThan(0);
    expect((await launchOf(gemini, { args: ['mcp', 'list'] })).proofWithinMs).toBeUndefined();
  });
});

test('uninstalling leaves nothing', async () => {
  const space = new Workspace();
  for (const verb of ['install', 'uninstall']) expect(await space.reins([verb, 'gemini'])).toMatchObject({ status: 0 });
  expect(existsSync(join(space.home, '.gemini'))).toBe(false);
});
