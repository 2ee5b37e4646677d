// Every verb, where the home, the project, the files and Reins itself have awkward names.
import { once } from 'node:events';
import { chmodSync, cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { askGateway } from '../fleet/support/machine.ts';
import { startChatModel } from '../kernel/chat-model.ts';
import { run, runAtTerminal, start } from '../support/command.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { sampleText } from './formats.ts';

const ODD = `it's "a" $b \`c\` [d]* (é) 日本 #%20&;`;
const LONG = { timeout: 240_000 };

function oddMachine() {
  const space = new Workspace({}, { homeName: `home ${ODD}`, projectName: `project ${ODD}` });
  const installation = join(space.root, `reins ${ODD}`);
  for (const part of ['dist/lib', 'dist/assets', 'dist/console', 'package.json'])
    cpSync(packageFile(part), join(installation, part), { recursive: true });
  symlinkSync(packageFile('node_modules'), join(installation, 'node_modules'));
  const argv = [process.execPath, join(installation, 'dist/lib/reins.js')];
  const options = { cwd: space.project, env: space.env };
  async function succeed(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await run([...argv, ...args], options);
    expect(status, `${args}: ${stdout}${stderr}`).toBe(0);
    return stdout;
  }
  /** Gives the address that a server prints first. */
  async function serve(...args: string[]): Promise<string> {
    const { child, done } = start([...argv, ...args], options);
    onTestFinished(async () => {
      child.kill();
      await done;
    });
    const [said] = await Promise.race([once(child.stdout ?? child, 'data'), done.then(({ stderr }) => [stderr])]);
    return /http:\S+/.exec(said)?.[0] ?? expect.fail(said);
  }
  return { space, argv, options, succeed, serve };
}

test('the verbs of policies and hooks', LONG, async () => {
  const { space, argv, options, succeed, serve } = oddMachine();
  const [policy, transcript] = [`${ODD}.yaml`, `${ODD}.jsonl`];
  space.write({ [policy]: sampleText('aw.yaml'), [transcript]: sampleText('transcript.jsonl') });
  writeFiles(space.home, { 'bin/claude': '#!/bin/sh\npwd\n' });
  chmodSync(join(space.home, 'bin/claude'), 0o755);
  space.env.PATH = `${space.home}/bin:${space.env.PATH}`;

  for (const args of [['init'], ['trust', 'aw.yaml'], ['validate', policy], ['admit', policy], ['demo']])
    await succeed(...args);
  expect(await succeed('replay', '--config', policy, transcript)).toContain('git.reset-hard');
  expect(await succeed('run', '--config', policy, 'claude')).toBe(`${space.project}\n`);
  expect(await succeed('check', `rm -rf ${quoteForShell(space.path('dist'))}`)).toBe('allow\n');

  const hook = new Hook(space, (await succeed('hook', 'claude', '--print', '--config', policy)).trim());
  expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
  expect(await hook.before(`rm -rf ${quoteForShell(space.project)}`)).toContain('delete.project');
  expect(await hook.before(`rm ${quoteForShell(policy)}`)).toContain('self.policy');
  expect(await hook.before(`rm -r ${quoteForShell(space.stateDir)}`)).toContain('self.');
  for (const verb of ['daemon reload', 'daemon status', 'audit verify']) await succeed(...verb.split(' '));
  expect(await succeed('audit')).toContain('git.reset-hard');
  const atTerminal = async (...args: string[]) => (await runAtTerminal([...argv, ...args], options)).stdout;
  expect(await atTerminal('allow')).toContain(DESTRUCTIVE);
  await atTerminal('pause', '1m');
  expect(await hook.before(DESTRUCTIVE)).toBe('allowed');
  await atTerminal('pause', '0');
  expect(await succeed('audit', 'show', '1')).toContain(space.project);
  expect(await atTerminal('audit', 'retain', '90d', '--yes')).toContain('kept for 90 days');
  expect((await fetch(await serve('console'))).status).toBe(200);
  const input = JSON.stringify({ api_version: 'aw-provider/v1alpha1', request_id: '1', method: 'describe' });
  expect((await run([...argv, 'provider', 'redact'], { ...options, input })).stdout).toContain('"mask"');

  await succeed('install', 'gemini');
  const { hooks } = JSON.parse(readFileSync(join(space.home, '.gemini/settings.json'), 'utf8'));
  const installed = new Hook(space, hooks.BeforeTool[0].hooks[0].command);
  const call = installed.payload(DESTRUCTIVE, { hook_event_name: 'BeforeTool', tool_name: 'run_shell_command' });
  expect((await installed.raw(call)).stdout).toContain('Blocked by Reins');
  expect((await run([...argv, 'doctor', '--no-probe', 'gemini'], options)).stdout).toMatch(/ok +daemon/i);
  for (const verb of ['uninstall gemini', 'daemon stop', 'daemon start']) await succeed(...verb.split(' '));
});

test('the verbs of the kernel and the fleet', LONG, async () => {
  const { space, argv, options, succeed, serve } = oddMachine();
  const model = await startChatModel(['Done.']);
  space.write({
    'agent.hcl': sampleText('agent.hcl').replace('http://127.0.0.1:8080', model.url),
    [`${ODD}.yaml`]: sampleText('fleet.yaml').replace('values:', 'values:\n      meta: {}'),
    [`${ODD}.json`]: sampleText('request.json'),
  });
  for (const args of [['trust'], ['lock'], ['admit', 'agent.hcl'], ['admit', `${ODD}.json`]]) await succeed(...args);
  expect(await succeed('agent', '-p', 'Hello')).toBe('Done.\n');

  const openclaw = [process.execPath, space.path(`${ODD}.mjs`)];
  cpSync(packageFile('test/fleet/support/gateway.mjs'), space.path(`${ODD}.mjs`));
  space.write({ [`on ${ODD}.yaml`]: JSON.stringify({ local: { openclaw } }) });
  await serve('fleet', 'serve', '--port', '0', '--installation', `on ${ODD}.yaml`);
  onTestFinished(async () => void (await run([...argv, 'fleet', 'delete', 'agent', 'helper'], options)));
  await succeed('fleet', 'apply', '-f', `${ODD}.yaml`);
  const { endpoint } = JSON.parse(await succeed('fleet', 'get', 'agent', 'helper', '--json')).runtime;
  expect(await askGateway(endpoint, DESTRUCTIVE)).toMatchObject({ blocked: true });
  expect(await succeed('fleet', 'logs', 'helper')).toContain('gateway');
  await succeed('fleet', 'stop', 'helper');
  expect(await succeed('fleet', 'audit')).toContain('git.reset-hard');
});
