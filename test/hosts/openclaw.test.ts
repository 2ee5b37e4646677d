import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Environment } from '../../src/engine/call.ts';
import { asObject, type JsonObject } from '../../src/engine/json.ts';
import type { Argv } from '../../src/engine/plan.ts';
import { openclaw } from '../../src/hosts/openclaw/index.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { jsonLines } from '../support/workspace.ts';

const captured = jsonLines<{ model_labelled: { event: string | null; selector?: string }; payload: JsonObject }>(
  readFileSync(new URL('payloads/openclaw.jsonl', import.meta.url), 'utf8'),
);
const decode = (payload: JsonObject) => openclaw.decode(payload, '/start', 'launched');

describe('messages', () => {
  test('each captured payload gives its event and its selector', () => {
    for (const { model_labelled, payload } of captured) {
      const { call } = decode(payload);
      const selector = call?.tool && (call.tool.portableName ?? `native:openclaw:${call.tool.nativeName}`);
      expect({ event: call?.event ?? null, selector }).toEqual(model_labelled);
    }
  });

  test.each([
    [
      'exec',
      { command: 'ls</arg_value>>', workdir: 'src', env: { A: '1' } },
      { command: 'ls', workdir: 'src', env: { A: '1' } },
    ],
    ['process', { action: 'write', data: 'ls\n' }, { command: 'ls\n' }],
    ['process', { action: 'send-keys', hex: ['6c'], keys: ['s', 'Space', '-l', 'Enter'] }, { command: 'ls -l\n' }],
    ['process', { action: 'poll' }, {}],
    ['read', { path: 'file:///a/%2Eenv' }, { files: [{ access: 'read', path: '/a/.env' }] }],
    ['read', { path: '@.env' }, { files: ['@.env', '.env'].map((path) => ({ access: 'read', path })) }],
    ['apply_patch', { input: '*** Begin Patch\n*** Delete File: a' }, { files: [{ access: 'delete', path: 'a' }] }],
  ])('%s %j is read as OpenClaw reads it', (name, input, intent) => {
    expect(openclaw.tools.interpret(name, input)).toEqual(intent);
  });

  test("a result inside the wrapper is checked as the tool's own, and put back in its place", () => {
    const { payload = {} } = captured.findLast(({ payload }) => asObject(payload.event).toolName === 'tool_call') ?? {};
    const message = decode(payload);
    expect(message.call?.tool?.result?.value).toMatchObject({ content: [{ text: 'via-tool_call' }] });
    const result = { content: [{ type: 'text', text: 'hidden' }] };
    const { body } = openclaw.encode(message, { verdict: 'redacted', result });
    expect(body).toMatchObject({ result: { details: { tool: { name: 'exec' }, result } } });
    expect(JSON.stringify(body)).not.toContain('via-tool_call');
  });

  test('code that calls tools is denied, and is not taken for a shell command', () => {
    const event = { toolName: 'exec', toolKind: 'code_mode_exec', params: { command: 'return 1' } };
    const message = decode({ hook: 'before_tool_call', event });
    expect(message.call?.tool?.portableName).toBeUndefined();
    expect(openclaw.encode(message, { verdict: 'allowed' })).toMatchObject({
      body: { verdict: 'blocked' },
      instead: 'deny',
    });
  });

  test.each([
    [{ job: { schedule: { kind: 'stream', command: ['tail', '-f', 'log'] } } }, 'blocked'],
    [{ job: { data: { kind: 'stream', 'command ': ['ls'] } } }, 'blocked'],
    [{ job: { trigger: { script: 'json({fire: true})' } } }, 'blocked'],
    [{ script: 'json({})' }, 'blocked'],
    [{ job: { payload: { kind: 'agentTurn', message: 'command', script: '' }, schedule: { command: [] } } }, 'allowed'],
  ])('the automation %j is %s', (params, verdict) => {
    const message = decode({ hook: 'before_tool_call', event: { toolName: 'automations', params } });
    expect(openclaw.encode(message, { verdict: 'allowed' }).body).toMatchObject({ verdict });
  });

  test("an approved command's late output is a result, and a turn that would show a secret is ended", () => {
    const ctx = { runId: 'exec-approval-followup:1' };
    const message = decode({ hook: 'before_agent_run', event: { prompt: 'output' }, ctx });
    expect(message.call).toMatchObject({
      event: 'tool.after',
      tool: { portableName: 'bash', result: { value: 'output' } },
    });
    expect(openclaw.encode(message, { verdict: 'redacted', result: '' })).toMatchObject({
      body: { verdict: 'withheld' },
      instead: 'end_turn',
    });
  });
});

describe('a launch', () => {
  async function prepare(
    line: string,
    files: Record<string, string> = {},
    env: Environment = {},
    argv: Argv = ['openclaw'],
  ) {
    const home = scratchFolder();
    writeFiles(home, files);
    const launch = await openclaw.prepareLaunch({
      argv,
      args: line ? line.split(' ') : [],
      directory: home,
      projectRoot: home,
      env: { HOME: home, ...env },
      folder: '/door',
      relay: { closed: '', open: '' },
      events: new Set(),
      interactive: false,
    });
    return { ...launch, home, config: JSON.parse(launch.files['openclaw.json'] ?? '') };
  }
  const withConfig = (text: string) => prepare('', { '.openclaw/openclaw.json': text });

  test.each([
    ['', 'gateway run'],
    ['--port 1 --dev', '--dev gateway run --port 1'],
    ['gateway --verbose --port 1', 'gateway --verbose --port 1'],
    ['agent -m exec --verbose on --local', 'agent -m exec --verbose on --local'],
  ])('`%s` runs `%s`', async (line, expected) => {
    expect((await prepare(line)).argv.slice(1).join(' ')).toBe(expected);
  });

  test.each([
    'agent exec hello',
    'agent --local exec hello',
    '--log-level debug agent --json exec hello',
    'agent --local -- exec',
    'agent --message hello',
    'agent --message --local',
    'agent --local --model claude-cli/sonnet',
    'gateway start',
    'gateway --verbose install',
    'gateway --port 1 restart',
    'gateway run --dev',
    'gateway run --reset',
    '--container box gateway run',
    'tui',
  ])('`%s` is refused', async (line) => {
    await expect(prepare(line)).rejects.toMatchObject({ diagnostics: [{ code: 'hooks_would_be_off' }] });
  });

  test("the policy's argv may hold a wrapper and the command", async () => {
    const wrapped: Argv = ['npx', '--yes', 'openclaw@latest'];
    expect((await prepare('', {}, {}, wrapped)).argv).toEqual([...wrapped, 'gateway', 'run']);
    expect((await prepare('', {}, {}, ['node', 'entry.js', 'gateway', 'run'])).argv).toHaveLength(4);
    await expect(prepare('hello', {}, {}, [...wrapped, 'agent', 'exec'])).rejects.toThrow('agent exec');
  });

  test.each([
    ['{plugins: {enabled: false}}', 'plugins.enabled'],
    ["{plugins: {deny: ['reins']}}", 'plugins.deny'],
    ['{plugins: {entries: {codex: {enabled: true}}}}', 'plugins.entries.codex'],
    ["{agents: {defaults: {model: {fallbacks: ['claude-cli/sonnet']}}}}", 'agents.defaults.model.fallbacks.0'],
    ["{models: {providers: {openai: {agentRuntime: {id: 'codex'}}}}}", 'openai.agentRuntime.id'],
    ["{$include: 'openclaw.json'}", 'including itself'],
    ["{$include: 'absent.json'}", 'no file to include'],
    ["{$include: '/etc/passwd'}", "inside the main file's folder"],
    ['{\n  token: secret}', 'not valid JSON5'],
  ])('the config %j is refused', async (text, cause) => {
    await expect(withConfig(text)).rejects.toThrow(cause);
  });

  test('a JSON5 config with a BOM and includes keeps its settings, and gains the plugin and the pins', async () => {
    const { config } = await prepare('', {
      '.openclaw/openclaw.json': `\uFEFF// mine\r\n{plugins: {$include: 'parts/plugins.json5', allow: ['b']}, tools: {toolSearch: true},
        agents: {entries: {main: {tools: {codeMode: true, exec: {notifyOnExit: true, security: 'deny'}}}}},}`,
      '.openclaw/parts/plugins.json5': "{allow: ['a'], load: {paths: ['/mine']}, entries: {reins: {enabled: false}}}",
    });
    expect(config).toMatchObject({
      plugins: {
        allow: ['a', 'b', 'reins'],
        load: { paths: ['/mine', '/door/plugin'] },
        entries: { reins: { enabled: true }, codex: { enabled: false } },
      },
      tools: { codeMode: false, toolSearch: { mode: 'tools' }, exec: { notifyOnExit: false } },
      agents: { entries: { main: { tools: { codeMode: false, exec: { notifyOnExit: false, security: 'deny' } } } } },
    });
  });

  test("no list of allowed plugins is made where there was none, since it would shut out the user's", async () => {
    expect((await prepare('')).config.plugins.allow).toBeUndefined();
    expect((await withConfig('{plugins: {allow: []}}')).config.plugins.allow).toEqual([]);
  });

  test.each([
    ['', {}, '.openclaw', 'usual'],
    ['--profile work', {}, '.openclaw-work', 'work'],
    ['--dev gateway', { OPENCLAW_STATE_DIR: '~/.openclaw' }, '.openclaw-dev', undefined],
    ['--profile=other', { OPENCLAW_STATE_DIR: '.openclaw-work' }, '.openclaw-work', 'work'],
    ['', { OPENCLAW_CONFIG_PATH: '~/.openclaw-work/openclaw.json' }, '.openclaw', 'work'],
  ])('`%s` with %j keeps the state in %s', async (line, env, folder, name) => {
    const files = { '.openclaw/openclaw.json': "{name: 'usual'}", '.openclaw-work/openclaw.json': "{name: 'work'}" };
    const launch = await prepare(line, files, env);
    expect([launch.env?.OPENCLAW_STATE_DIR, launch.config.name]).toEqual([join(launch.home, folder), name]);
  });
});
