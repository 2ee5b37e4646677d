import { createHmac } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { bash, type Call } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block, filesHolding, heardIn, hook, PUPPET, person, QUICK_RETRY } from './support.ts';

const example = (category: string) => packageFile(`examples/kernel/${category}.mjs`);
const TOKEN = 'the-puppets-0wn-secret-42x';
const call = (name: string): Call[] => [[name, {}]];

test('the examples of a tool, context, memory, frontend, widget and slash command work together', async () => {
  const script = [
    [['sign', { text: 'hello' }] as const],
    [['keep_fact', { fact: 'The parser is in src.' }] as const],
    'Signed.',
  ];
  const categories = ['tool', 'context', 'memory', 'frontend', 'widget', 'slashcommand'];
  const { space, requests } = await agentWith(script, {
    providers: Object.fromEntries(categories.map((category) => [category, example(category)])),
    tools: ['tool.*', 'memory.*', 'slashcommand.branches'],
    profile: 'slash_commands = ["explain"]',
    rest: `provider "tool" { key = env("SIGNING_KEY") }\n${block('provider "frontend"', { path: '../ui.sock' })}`,
  });
  const { done } = space.startReins(['agent'], { SIGNING_KEY: TOKEN });
  await expect.poll(() => existsSync(join(space.root, 'ui.sock')), { timeout: 40_000 }).toBe(true);
  let screen = '';
  const socket = connect(join(space.root, 'ui.sock')).on('data', (text) => (screen += text));
  socket.write('Sign it.\ny\ny\n/explain parser\n');
  await expect.poll(() => screen).toContain('4400 tokens');
  socket.write('/exit\n');
  expect(await done).toMatchObject({ status: 0 });

  expect(screen).toMatch(/Allow sign: "Sign: hello"\?\n.*Signed\./s);
  expect(requests[0]).toMatchObject({
    tools: ['sign', 'keep_fact'],
    system: expect.stringContaining('branch is main.'),
  });
  expect(requests[1]?.results).toEqual([createHmac('sha256', TOKEN).update('hello').digest('hex')]);
  expect(requests[2]?.system).not.toContain('The parser is in src.');
  expect(requests[3]?.system).toContain('The parser is in src.');
  expect(requests[3]?.users.at(-1)).toMatch(/^Read parser, and explain/);
});

test('the examples of a model, a veto and a direct command work', async () => {
  const { space, ask, results } = await agentWith([[bash('touch ran')]], {
    providers: { parrot: example('model'), branch: example('context'), shortcuts: example('slashcommand') },
    tools: ['shell.*', 'shortcuts.*'],
    rest: `${ALLOW_ALL}${hook('plan-ready', 'branch', 'veto')}agent_profile "parrot" {
      max_cost_usd = 1
      model {\n${block('primary', { provider: 'parrot', id: 'parrot' })}}\n}`,
  });
  space.git('commit', '--quiet', '--allow-empty', '--message=first');
  const runs = await Promise.all([ask('say this', '--profile', 'parrot'), ask('/branches'), ask('/explain it'), ask()]);
  expect(runs.map(({ stdout }) => stdout)).toEqual(['SAY THIS\n', '* main\n', '', 'done\n']);
  expect(runs[2].stderr).toContain('no such command');
  expect(results()).toEqual([expect.stringContaining('Nothing changes on main.')]);
});

test("a program gets only its own variables, its secret gets nowhere, and its faults are a tool's errors", async () => {
  const script = ['environment', 'leak', 'crash', 'flaky', 'usurp', 'question', 'delegate'].map(call);
  const { space, ask, requests } = await agentWith([...script, 'From the child.', call('finish')], {
    providers: { puppet: PUPPET, watcher: PUPPET },
    tools: ['puppet.*'],
    rest: `${ALLOW_ALL}provider "puppet" {\n token = env("TOKEN")\n environment {\n Z = "1"\n A = env("HOME")\n }\n}
      ${block('provider "watcher"', { topics: ['plugin.tool.*'] })}settings {\n log_level = "trace"\n${QUICK_RETRY}}`,
  });
  space.env.TOKEN = TOKEN;
  const { status, stdout, stderr } = await ask();
  expect([status, stdout]).toEqual([0, 'Finished.\n']);

  const [environment = '', ...rest] = requests.at(-1)?.results ?? [];
  expect(Object.keys(JSON.parse(environment)).filter((name) => !name.startsWith('__CF'))).toEqual([
    'PATH',
    'HOME',
    'A',
    'Z',
  ]);
  expect(rest).toEqual([
    expect.stringContaining('[REDACTED'),
    expect.stringMatching(/exited with status 3.*Lost \[REDACTED/),
    'Try 3.',
    expect.stringContaining('may spawn'),
    expect.stringContaining('No one is there'),
    'From the child.',
  ]);
  expect(heardIn(space)).toMatchObject([{ topic: 'plugin.tool.puppet.leak' }]);
  expect(stderr).toContain('error: puppet: [REDACTED');
  expect(stderr + requests.map(({ body }) => body).join()).not.toContain(TOKEN);
  expect(filesHolding(space, TOKEN)).toEqual([]);
});

test('a tool that hangs is given up, an interactive one reaches the person, and a slow subscriber is dropped', async () => {
  const { space, results } = await agentWith([call('hang'), call('question')], {
    providers: { puppet: PUPPET, person: PUPPET },
    tools: ['puppet.*'],
    rest: `${person({ text: 'Go.' }, { text: 'That one.' })}
      ${block('provider "puppet"', { topics: ['kernel.*'], hang: '600000' })}
      settings {\n default_tool_timeout_ms = 100\n event_bus { subscribe_queue_bound = 5 }\n}`,
  });
  expect((await space.reins(['agent'])).stderr).toContain('"puppet" fell too far behind');
  expect(results()).toEqual([expect.stringContaining('did not answer within 100 ms'), 'That one.']);
});

test("admit checks a block against the program's own schema, with no key and no trust", async () => {
  const { space } = await agentWith([], {
    providers: { signer: example('tool') },
    rest: 'provider "signer" { key = env("K") }',
  });
  const good = space.read('agent.hcl');
  space.write({ 'good.hcl': good, 'bad.hcl': good.replace('env("K")', '"a-literal"') });
  expect(await space.reins(['admit', 'good.hcl'])).toMatchObject({ status: 0 });
  const { status, stderr } = await space.reins(['admit', 'bad.hcl']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/bad\.hcl:\d+.*exactly env/)]);
  expect(stderr).not.toContain('a-literal');
});

test('the example agent.hcl is admitted', async () => {
  const { space } = await agentWith([]);
  space.write({ 'example.hcl': readFileSync(packageFile('examples/kernel/agent.hcl'), 'utf8') });
  expect(await space.reins(['admit', 'example.hcl'])).toMatchObject({ status: 0 });
});

test('a published MCP server is a tool provider, under both policies', async () => {
  const server = packageFile('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
  const config = { command: process.execPath, args: [server, '.'], read_only_tools: ['read_text_file'] };
  const { space, ask, requests, results } = await agentWith(
    ({ results: sofar }) => {
      if (sofar.length > 0) return 'done';
      const at = (name: string) => ({ path: space.path(name) });
      return [
        ['read_text_file', at('a.txt')],
        ['read_text_file', at('.env')],
        ['list_directory', at('.')],
      ];
    },
    {
      providers: { mcp: 'mcp' },
      tools: ['mcp.*', 'files.write_file'],
      rest: block('provider "mcp"', config),
      files: { 'a.txt': 'Some text.', '.env': 'A=in-the-env-file' },
    },
  );
  expect(await ask()).toMatchObject({ status: 0 });
  expect(requests[0]?.tools).toEqual(expect.arrayContaining(['move_file', 'mcp__write_file', 'files__write_file']));
  expect(results()).toEqual([
    'Some text.',
    expect.stringContaining('Blocked by Reins'),
    expect.stringContaining('needs approval'),
  ]);
});

test("an MCP server gets its secrets, and one that cannot start is refused with its block's line", async () => {
  const rest = `provider "mcp" {
    command = "sh"
    args    = ["-c", "echo \\"$API is $\${#API} long\\" >&2; exit 4"]
    secrets = { API = env("TOKEN") }\n}`;
  const { space, ask } = await agentWith([], { providers: { mcp: 'mcp' }, rest });
  space.env.TOKEN = TOKEN;
  expect((await ask()).stderr).toMatch(/agent\.hcl:\d+.*exited with status 4.*\[REDACTED\S+ is 26 long/);
});
