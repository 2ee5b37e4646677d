// The manual's examples, as a reader would copy them.
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { readInstallation } from '../../src/cli/fleet/installation.ts';
import { declareVerbs } from '../../src/cli/verbs.ts';
import { admitRequest, validate } from '../../src/index.ts';
import { packageFile } from '../../src/process/installation.ts';
import { analyse } from '../../src/providers/guard/analyse.ts';
import { LinkFollower } from '../../src/providers/guard/facts/disk.ts';
import { Machine } from '../fleet/support/machine.ts';
import { PLAIN_PATH, run } from '../support/command.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { examplesOf, pages } from './pages.ts';

const page = (name: string) => [packageFile(`docs/${name}`)];

function some(examples: readonly string[], pattern: RegExp): string[] {
  const found = examples.filter((text) => pattern.test(text));
  expect(found).not.toEqual([]);
  return found;
}

test('each `reins` command has verbs, flags and values that exist', () => {
  const scripts = examplesOf('sh', pages).filter((text) => !text.startsWith('# blocked'));
  const scene = { home: '/home/reader', projectRoot: '/', env: {}, links: new LinkFollower('/') };
  const commands = scripts
    .flatMap((command) => analyse({ command }, '/', scene).commands)
    .filter(({ program }) => program === 'reins');
  expect(commands.length).toBeGreaterThan(50);
  const disarmed = (verb: Command): Command => {
    verb.commands.forEach(disarmed);
    return verb.exitOverride().action(() => {});
  };
  for (const { args } of commands) {
    const program = new Command('reins').enablePositionalOptions();
    declareVerbs(program);
    expect(() => disarmed(program).parse(args, { from: 'user' }), args.join(' ')).not.toThrow();
  }
});

test('each whole document is valid', async () => {
  for (const text of some(examplesOf('yaml'), /^apiVersion: aw\//m)) expect(await validate(text), text).toEqual([]);
  for (const text of some(examplesOf('hcl'), /^agent_profile/m)) {
    const said = await validate(text, { file: 'agent.hcl' });
    expect(
      said.filter(({ code }) => code !== 'unset_variable'),
      text,
    ).toEqual([]);
  }
  for (const text of some(examplesOf('json5'), /^\/\/ openclaw.json/)) {
    expect(await validate(text, { file: 'openclaw.json', compute: 'kubernetes' }), text).toEqual([]);
  }
  for (const text of some(examplesOf('json'), /"operation"/)) {
    expect(await admitRequest(JSON.parse(text)), text).toMatchObject({ status: 200 });
  }
  const folder = scratchFolder();
  for (const text of some(examplesOf('yaml'), /^compute:/m)) {
    writeFiles(folder, { 'installation.yaml': text });
    expect(() => readInstallation(join(folder, 'installation.yaml')), text).not.toThrow();
  }
});

test('the commands that need no agent run in an empty HOME', async () => {
  const scripts = [
    ...some(examplesOf('sh', page('running.md')), /^reins check/),
    ...some(examplesOf('sh', page('fleet/existing-gateway.md')), /reins init/),
    ...some(examplesOf('sh', page('library.md')), /completion bash/).map((text) => text.split('\n', 2).join('\n')),
  ];
  const space = new Workspace();
  const reins = `reins() { "$NODE" "$REINS" "$@"; }`;
  const env = { ...space.env, PATH: PLAIN_PATH, NODE: process.execPath, REINS: packageFile('dist/lib/reins.js') };
  const outputs = [];
  for (const script of scripts)
    outputs.push(await run(['bash', '-c', `${reins}\n${script}`], { cwd: space.project, env }));
  expect(outputs).toMatchObject([
    { stdout: expect.stringMatching(/git.force-push.*"decision":"block"/s) },
    { status: 0 },
    { status: 0, stderr: '' },
  ]);
});

test("the fleet guide's manifest is accepted", async () => {
  const machine = new Machine();
  machine.write({ 'fleet.yaml': some(examplesOf('yaml', page('fleet.md')), /^apiVersion: reins\//).join('') });
  await machine.serve();
  const { stdout } = await machine.fleet(['apply', '-f', 'fleet.yaml', '--dry-run'], { ANTHROPIC_API_KEY: 'dummy' });
  expect(stdout).toContain('agent helper: would be deployed');
});
