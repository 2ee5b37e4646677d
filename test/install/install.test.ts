import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonEdit, listItem, ownKey } from '../../src/hosts/install/json-edit.ts';
import { parseSettings } from '../../src/hosts/settings-file.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { REINS } from '../support/command.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const SETTINGS = '.claude/settings.json';
const OWN = `\uFEFF{\r\n\t// my model\r\n\t"model": "opus",\r\n\t"env": {"CLAUDE_CODE_PLUGIN_DIRS": "/mine"},\r\n\t"hooks": {"UserPromptSubmit": [\r\n\t\t/* first */ {"hooks": [{"type": "command", "command": "mine"}]},\r\n\t]}\r\n}`;
const settingsOf = (space: Workspace) => readFileSync(join(space.home, SETTINGS), 'utf8');

test('keeps the rest of the file, can be repeated, and uninstall restores it to the byte', async () => {
  const space = new Workspace();
  writeFiles(space.home, { [SETTINGS]: OWN });
  expect((await space.reins(['install', 'claude'])).status).toBe(0);
  const installed = settingsOf(space);
  for (const kept of ['\uFEFF{', '// my model', '/* first */', '"mine"', '"/mine:']) expect(installed).toContain(kept);
  expect(installed).not.toMatch(/[^\r]\n/);
  await space.reins(['install', 'claude']);
  expect(settingsOf(space)).toBe(installed);
  await space.reins(['uninstall', 'claude']);
  expect(settingsOf(space)).toBe(OWN);
  expect((await space.reins(['uninstall', 'claude'])).stdout).toContain('No Reins hooks are installed');
});

test('uninstall keeps what the user changed in between', async () => {
  const space = new Workspace();
  writeFiles(space.home, { [SETTINGS]: OWN });
  await space.reins(['install', 'claude']);
  writeFiles(space.home, { [SETTINGS]: settingsOf(space).replace('opus', 'sonnet') });
  await space.reins(['uninstall', 'claude']);
  expect(parseSettings(settingsOf(space).slice(1))).toEqual(parseSettings(OWN.slice(1).replace('opus', 'sonnet')));
  expect(settingsOf(space)).toContain('// my model');
});

test.each(['damaged', '{}'])('a receipt that holds %j stops neither install nor uninstall', async (text) => {
  const space = new Workspace();
  writeFiles(space.home, { [SETTINGS]: '{"model": "opus"}' });
  await space.reins(['install', 'claude']);
  const folder = join(space.stateDir, 'receipts');
  for (const verb of ['install', 'uninstall']) {
    writeFiles(folder, Object.fromEntries(readdirSync(folder).map((name) => [name, text])));
    expect(await space.reins([verb, 'claude'])).toMatchObject({ status: 0 });
  }
  expect(JSON.parse(settingsOf(space))).toEqual({ model: 'opus' });
});

test('a file and folder that it made go away again', async () => {
  const space = new Workspace();
  await space.reins(['install', 'claude']);
  await space.reins(['uninstall', 'claude']);
  expect(existsSync(join(space.home, '.claude'))).toBe(false);
});

test('a setting that takes calls past the hooks stops an install, and not an uninstall', async () => {
  const space = new Workspace();
  const file = join(space.home, '.qwen/settings.json');
  await space.reins(['install', 'qwen']);
  const speculating = readFileSync(file, 'utf8').replace('{', '{"ui": {"enableSpeculation": true},');
  writeFiles(space.home, { '.qwen/settings.json': speculating });
  expect(await space.reins(['install', 'qwen'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/settings\.json.*ui\.enableSpeculation/s),
  });
  expect((await space.reins(['uninstall', 'qwen'])).status).toBe(0);
  expect(parseSettings(readFileSync(file, 'utf8'))).toEqual({ ui: { enableSpeculation: true } });
});

test('a link to a file that is not there is not replaced', async () => {
  const space = new Workspace();
  mkdirSync(join(space.home, '.claude'));
  symlinkSync(join(space.root, 'unmounted/settings.json'), join(space.home, SETTINGS));
  expect((await space.reins(['install', 'claude'])).stderr).toContain('leads to no file');
  expect(lstatSync(join(space.home, SETTINGS)).isSymbolicLink()).toBe(true);
});

test('a linked file stays a link, with its mode', async () => {
  const space = new Workspace({ 'dotfile.json': '{}' });
  chmodSync(space.path('dotfile.json'), 0o640);
  mkdirSync(join(space.home, '.claude'));
  symlinkSync(space.path('dotfile.json'), join(space.home, SETTINGS));
  await space.reins(['install', 'claude']);
  expect(lstatSync(join(space.home, SETTINGS)).isSymbolicLink()).toBe(true);
  expect([statSync(space.path('dotfile.json')).mode & 0o777, space.read('dotfile.json').includes('reins')]).toEqual([
    0o640,
    true,
  ]);
});

test.each([
  ['{"apiKey": "CANARY", ', /settings\.json:1:\d+.*not a JSON object/],
  ['{"hooks": {"UserPromptSubmit": "CANARY"}}', /hooks\.UserPromptSubmit.*not a list/],
  ['{"hooks": ["CANARY"]}', /hooks.*not an object/],
])('%s is left alone', async (text, said) => {
  const space = new Workspace();
  writeFiles(space.home, { [SETTINGS]: text });
  const { status, stderr } = await space.reins(['install', 'claude']);
  expect([status, settingsOf(space)]).toEqual([1, text]);
  expect(stderr).toMatch(said);
  expect(stderr).not.toContain('CANARY');
});

test("a project's hooks name nothing of this machine, tell a teammate how to get Reins, and then just work", async () => {
  const author = new Workspace();
  await author.reins(['install', 'claude', '--project']);
  const committed = author.read(SETTINGS);
  expect(committed).not.toContain(author.root);

  const teammate = new Workspace();
  const hook = new Hook(teammate, JSON.parse(committed).hooks.PreToolUse[0].hooks[0].command);
  expect(await hook.before('ls')).toMatch(/^exit 2: .*npm install --global/);
  writeFiles(teammate.root, { 'bin/reins': `#!/bin/sh\nexec ${REINS.map(quoteForShell).join(' ')} "$@"\n` });
  chmodSync(join(teammate.root, 'bin/reins'), 0o755);
  teammate.env.PATH += `:${teammate.root}/bin`;
  expect([await hook.before('ls'), await hook.before(DESTRUCTIVE)]).toEqual([
    'allowed',
    expect.stringMatching(BY_THE_GUARD),
  ]);

  // A version manager has since removed the Node and the Reins that the door was made with.
  const folder = join(teammate.stateDir, 'doors/claude-printed');
  writeFiles(folder, {
    recover: readFileSync(join(folder, 'recover'), 'utf8').replaceAll(/\/(node|reins\.js)/g, '/gone'),
  });
  await teammate.reins(['daemon', 'stop']);
  expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
});

test('adding and removing gives back the settings of any file', () => {
  const edit = jsonEdit('settings.json', [
    listItem(['hooks', 'Stop'], 'reins/doors/claude-installed/relay'),
    ownKey(['plugins', 'reins'], true),
  ]);
  const some = fc.array(fc.jsonValue({ maxDepth: 2 }), { minLength: 1, maxLength: 3 });
  const settings = fc.record(
    { other: some, hooks: fc.record({ Start: some, Stop: some }, { requiredKeys: ['Start'] }) },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, '\t'), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const added = edit.add(text);
      expect(edit.add(added)).toBe(added);
      expect(JSON.parse(edit.remove(added) ?? '')).toEqual(JSON.parse(text));
    }),
    { seed: 5, numRuns: 200 },
  );
});
