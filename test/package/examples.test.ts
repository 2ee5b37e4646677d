// Each file, part of a file and program in the manual goes to the part of Reins that reads it.
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import JSON5 from 'json5';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { readInstallation } from '../../src/cli/fleet/installation.ts';
import { readManifest } from '../../src/cli/fleet/manifest-file.ts';
import { readDistribution } from '../../src/config/agent/distribution.ts';
import { openInstallation } from '../../src/fleet/admission/index.ts';
import { rehearse } from '../../src/fleet/compute/kubernetes/rehearse.ts';
import { admitRequest, validate } from '../../src/index.ts';
import { listReleases } from '../../src/kernel/distribution/releases.ts';
import { packageFile } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { eventOf, policyOf, providerOf, stepOf } from '../support/policy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { examples, exampleWith } from './pages.ts';

async function succeed(space: Workspace, ...args: string[]): Promise<void> {
  const { status, stderr } = await space.reins(args);
  expect(status, stderr).toBe(0);
}

/** A project into which Reins has been installed. */
function projectWith(files: Record<string, string>): Workspace {
  const space = new Workspace(files);
  mkdirSync(space.path('node_modules'));
  symlinkSync(packageFile('.'), space.path('node_modules/reins'));
  return space;
}

/** Admission starts the providers, and runs the examples of a rule. */
function admitPolicy(policy: string, files: Record<string, string> = {}): Promise<void> {
  const python = readFileSync(packageFile('examples/providers/forbid_commands.py'), 'utf8');
  return succeed(projectWith({ 'aw.yaml': policy, 'forbid_commands.py': python, ...files }), 'admit', 'aw.yaml');
}

async function validateAgent(text: string): Promise<void> {
  const said = await validate(text, { file: 'agent.hcl' });
  expect(said.filter(({ code }) => code !== 'unset_variable')).toEqual([]);
}

const declared = (name: string, source: string, body: string) =>
  `required_providers {\n${name} = { source = "${source}" }\n}\n${body}`;

function installationIn(text: string) {
  return readInstallation(join(scratchFolder({ 'installation.yaml': text }), 'installation.yaml'));
}

async function applyManifest(manifest: object, installation: string): Promise<void> {
  const folder = scratchFolder({ 'fleet.yaml': JSON.stringify(manifest) });
  const read = readManifest(join(folder, 'fleet.yaml'), () => 'dummy');
  expect(await rehearse(read, openInstallation(installationIn(installation).installation))).not.toEqual([]);
}

function distributionWith(files: Record<string, string>) {
  const home = scratchFolder(files);
  return readDistribution(join(home, 'agent.hcl'), { env: { HOME: home }, unset: 'warning' });
}

async function listMirror(index: string): Promise<void> {
  const server = createServer((_, response) => response.end(index));
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const distribution = distributionWith({ '.config/agent/config.hcl': `registry_mirror {\ndefault = "${url}"\n}` });
  expect((await listReleases('github.com/example/notes', distribution, () => {})).releases).not.toEqual([]);
}

async function compareWithInstalled(settings: string): Promise<void> {
  const space = new Workspace();
  await succeed(space, 'install', 'claude', '--project');
  const shown = JSON.parse(settings, (key, value) => (key === 'command' ? expect.any(String) : value));
  expect(JSON.parse(space.read('.claude/settings.json'))).toMatchObject(shown);
}

async function admitKernelProvider(program: string): Promise<void> {
  const space = projectWith({
    'clock.mjs': program,
    'agent.hcl': 'required_providers {\nclock = { source = "github.com/example/clock", version = "1.0.0" }\n}',
  });
  space.write({ '../home/.config/agent/config.hcl': `dev_overrides {\nclock = "${space.path('clock.mjs')}"\n}` });
  chmodSync(space.path('clock.mjs'), 0o755);
  await succeed(space, 'admit', 'agent.hcl');
}

/** An example is of the first kind whose language and pattern it has. */
const KINDS: readonly (readonly [language: string, pattern: RegExp, check: (text: string) => unknown])[] = [
  ['yaml', /^apiVersion: aw\//m, async (text) => expect(await validate(text)).toEqual([])],
  ['yaml', /^(providers|events):/m, (text) => admitPolicy(policyOf(parse(text)))],
  [
    'yaml',
    /^config:/m,
    (text) =>
      admitPolicy(policyOf({ providers: { guard: providerOf(['reins', 'provider', 'guard'], parse(text).config) } })),
  ],
  ['yaml', /^compute:/m, installationIn],
  ['yaml', /^apiVersion: reins\//m, (text) => applyManifest(parse(text), 'compute: local')],
  [
    'yaml',
    /executionMode: dedicated/,
    (text) => {
      const configurations = { base: { values: JSON5.parse(exampleWith(/agentRuntime/)) } };
      const manifest = { ...parse(exampleWith(/^apiVersion: reins\//)), configurations, ...parse(text) };
      return applyManifest(manifest, 'compute: docker\ndocker: {image: any}');
    },
  ],
  // A CI workflow. commands.test.ts has its commands.
  ['yaml', /^jobs:/, (text) => expect(Object.keys(parse(text))).toEqual(['jobs'])],

  ['hcl', /^required_providers/m, validateAgent],
  [
    'hcl',
    /^lock_file_version/m,
    (text) => distributionWith({ '.agent/agent.lock.hcl': text.replace('…', '0'.repeat(64)) }),
  ],
  ['hcl', /^(dev_overrides|registry_mirror)/m, (text) => distributionWith({ '.config/agent/config.hcl': text })],
  ['hcl', /^provider "issues"/, (text) => validateAgent(declared('issues', 'builtin/mcp', text))],
  [
    'hcl',
    /^(headers|environment) /,
    (text) => validateAgent(declared('llm', 'builtin/openai', `provider "llm" {\napi_key = env("KEY")\n${text}}`)),
  ],

  ['json', /"operation"/, async (text) => expect(await admitRequest(JSON.parse(text))).toMatchObject({ status: 200 })],
  ['json', /"index_version"/, listMirror],
  ['json', /"PreToolUse"/, compareWithInstalled],
  [
    'json5',
    /./,
    async (text) => {
      const values = { agents: { defaults: { model: 'anthropic/claude-sonnet-5' } }, ...JSON5.parse(text) };
      expect(await validate(JSON.stringify(values), { compute: 'kubernetes' })).toEqual([]);
    },
  ],

  [
    'js',
    /from 'reins\/provider'/,
    (text) => {
      const providers = { own: providerOf(['node', 'own.mjs']) };
      const events = { 'tool.before': eventOf([stepOf('own', 'check', ['block'], 'block')]) };
      return admitPolicy(policyOf({ providers, events }), { 'own.mjs': text });
    },
  ],
  ['js', /from 'reins\/kernel'/, admitKernelProvider],
  [
    'js',
    /from 'reins'/,
    async (text) => {
      const { project, env } = projectWith({ 'aw.yaml': policyOf(), 'own.mjs': `${text}console.log(decision);` });
      expect(await run(['node', 'own.mjs'], { cwd: project, env })).toMatchObject({ stdout: 'block\n', stderr: '' });
    },
  ],
];

/** Commands, which commands.test.ts has, and what is only shown. */
const OTHER_LANGUAGES = ['sh', 'console', 'text', ''];

test.each(examples.filter(({ language }) => !OTHER_LANGUAGES.includes(language)))('$place', async (example) => {
  const [, , check] =
    KINDS.find(([language, pattern]) => language === example.language && pattern.test(example.text)) ??
    expect.fail('Add this kind of example to KINDS, with what reads it.');
  await check(example.text);
});
