import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { readReply } from '../../src/kernel/builtins/models/reply.ts';
import { eventHandlerWith } from '../../src/kernel/builtins/models/transport.ts';
import { Workspace } from '../support/workspace.ts';
import { bash } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block, KEY, QUICK_RETRY } from './support.ts';

const retrying = `settings {\n${QUICK_RETRY}}\n`;
const fallback = block('fallback', { provider: 'llm', id: 'second' });

test.each([
  ['anthropic', 'claude-haiku-4-5', 2 * (10 * 1 + 5)],
  ['openai', 'gpt-4o', 2 * (10 * 2.5 + 10)],
  ['google', 'gemini-2.5-flash', 2 * (10 * 0.3 + 2.5)],
])('%s calls a tool, and its usage has the published price', async (source, id, microdollars) => {
  const model = await startScriptedModel({ TASK: [{ name: 'bash', input: { command: 'echo it ran' } }] });
  onTestFinished(model.close);
  const space = new Workspace({
    'agent.hcl': `required_providers {\n llm = { source = "builtin/${source}" }\n shell = { source = "builtin/shell" }\n}
      provider "llm" {\n base_url = "${model.url}/v1"\n api_key = env("LLM_KEY")\n}
      agent_profile "default" {\n max_cost_usd = 1\n tools = ["shell.*"]
      model {\n${block('primary', { provider: 'llm', id })}}\n}\n${ALLOW_ALL}`,
  });
  space.env.LLM_KEY = `${KEY}\r\n`;
  await space.reins(['trust']);
  expect(JSON.parse((await space.reins(['agent', '--json', '-p', 'TASK'])).stdout)).toMatchObject({
    answer: 'done',
    usage: { input_tokens: 20, output_tokens: 2 },
    cost_usd: expect.closeTo(microdollars / 1e6, 9),
  });
  expect(model.requests.at(-1)?.results).toEqual([expect.stringContaining('it ran')]);
  // Unless it is told otherwise, OpenAI makes every argument required.
  expect(model.requests.at(-1)?.body.includes('"strict":false')).toBe(source === 'openai');
});

test("gives Gemini's thought signature back with its call, after a resume too, and no blank message", async () => {
  const signed = { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
  const { ask, requests } = await agentWith([[['read_file', { path: 'a' }, signed], bash('true')], '\n\n']);
  await ask();
  await ask('Again.', '--resume');
  expect(requests).toHaveLength(3);
  for (const { body } of requests.slice(1)) {
    const said = JSON.parse(body).messages.filter(({ role }: { role: string }) => role === 'assistant');
    expect(said).toMatchObject([{ tool_calls: [signed, expect.not.objectContaining(signed)] }]);
  }
});

test('events are the same wherever the stream is cut', async () => {
  const bytes = Buffer.from('\uFEFFdata: 你好\r\n\r\n: ping\n\nevent: a\ndata: b\ndata: c\n\ndata: [DONE]\n\n');
  const handle = eventHandlerWith(async ({ text }) => text)(undefined);
  for (let at = 1; at < bytes.length; at++) {
    const body = Readable.from([bytes.subarray(0, at), bytes.subarray(at)]);
    expect(await Readable.from(handle({ body })).toArray()).toEqual(['你好', 'b\nc']);
  }
});

test('a reply that never ends is given up', async () => {
  async function* endless() {
    for (;;) yield { type: 'tool-input-delta', id: 'a', delta: 'x'.repeat(1 << 16) } as const;
  }
  expect(await readReply(endless(), () => {})).toMatchObject({ error: { message: expect.stringContaining('8 MiB') } });
});

test('tries again after a passing fault, and then the fallback', async () => {
  const script = [{ status: 429, headers: { 'retry-after': '0' } }, { brokenAfter: 'Half' }, { status: 503 }, 'Whole.'];
  const { ask, requests } = await agentWith(script, { model: fallback, rest: retrying });
  expect(await ask()).toMatchObject({
    status: 0,
    stdout: 'Whole.\n',
    stderr: expect.stringContaining('again in 0 ms'),
  });
  expect(requests.map(({ model }) => model)).toEqual(['first', 'first', 'first', 'second']);
});

test('tries nothing else after a refused key or a redirect, and does not repeat the key', async () => {
  const script = [
    { status: 401, message: `Bad key ${KEY}.` },
    { status: 307, headers: { location: '/elsewhere' } },
  ];
  const { ask, requests } = await agentWith(script, { model: fallback, rest: retrying });
  expect(await ask()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/auth_error.*401: Bad key \[REDACTED/),
  });
  expect((await ask()).stderr).toContain('HTTP 307');
  expect(requests).toHaveLength(2);
});

test('passes over a model whose window is too small, and compacts when none is large enough', async () => {
  const tooLong = { status: 400, message: 'The maximum context length is exceeded.' };
  const { ask, requests } = await agentWith([[bash('seq 3000')], tooLong, 'It printed numbers.'], {
    providers: { large: 'openai-compatible' },
    llm: 'context_window = 2000',
    model: block('fallback', { provider: 'large', id: 'large' }),
    rest: `${ALLOW_ALL}provider "large" { base_url = "MODEL_URL/v1" }`,
  });
  expect(await ask('Count.')).toMatchObject({ status: 0, stdout: 'done\n' });
  expect(requests.map(({ model }) => model)).toEqual(['first', 'large', 'first', 'first']);
  expect(requests.at(-1)).toMatchObject({
    results: [],
    users: [expect.stringMatching(/It printed numbers.*Count\./s)],
  });
});

test('goes through the proxy that its environment block names', async () => {
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', ({ url = '' }, client) => {
    tunnels.push(url);
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    client
      .on('error', () => {})
      .pipe(upstream)
      .on('error', () => {})
      .pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const llm = block('environment', { HTTP_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  const { ask } = await agentWith(['By proxy.', { status: 401, message: 'Not you.' }], { llm });
  expect(await ask()).toMatchObject({ stdout: 'By proxy.\n', stderr: '' });
  expect(tunnels).toHaveLength(1);
  expect((await ask()).stderr).toContain('401: Not you.');
});
