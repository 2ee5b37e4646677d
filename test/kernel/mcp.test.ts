import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import type { LoadedProvider } from '../../src/kernel/providers/loaded.ts';
import { toolsIn } from '../../src/kernel/tools.ts';
import type { Call } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block } from './support.ts';

const SERVER = fileURLToPath(new URL('plain-server.mjs', import.meta.url));
const call = (name: string, input = {}): Call[] => [[name, input]];

test('a changed list of tools is offered, within the scope and under both policies', async () => {
  const later: Call[] = [
    ...call('wipe'),
    ...call('extra'),
    ...call('grow'),
    ...call('bash', { command: 'git reset --hard' }),
  ];
  const { ask, requests, results } = await agentWith([call('grow'), later, call('crash'), call('extra')], {
    providers: { plain: 'mcp' },
    tools: ['plain.*'],
    rest:
      ALLOW_ALL +
      block('provider "plain"', { command: SERVER }) +
      block('policy "keep"', { match: { tool_name: 'wipe' }, action: 'deny' }),
  });
  expect(await ask()).toMatchObject({ status: 0 });
  expect(results()).toEqual([
    'Grown.',
    expect.stringContaining('Denied by the policy "keep"'),
    'Ran extra.',
    expect.stringContaining('no such tool'),
    expect.stringContaining('Blocked by Reins'),
    expect.stringMatching(/status 3.*too long to show\]$/),
    'Ran extra.',
  ]);
  // The process that replaces the one that crashed has the first list again.
  const offers = (name: string) => requests.map(({ tools }) => tools.includes(name));
  expect(offers('wipe')).toEqual([false, true, true, true, false]);
  expect(offers('grow')).toEqual([true, false, false, false, true]);
});

test('a new tool stays out of a scope that names its tools, and a call that is given up is cancelled', async () => {
  const { space, ask, requests, results } = await agentWith([call('stall'), call('grow'), call('extra')], {
    providers: { plain: 'mcp' },
    tools: ['plain.grow', 'plain.stall'],
    rest: `${ALLOW_ALL}${block('provider "plain"', { command: SERVER })}settings { default_tool_timeout_ms = 300 }`,
  });
  await ask();
  expect(results()).toEqual([
    expect.stringContaining('within 300 ms'),
    expect.any(String),
    expect.stringContaining('no such tool'),
  ]);
  expect(requests.at(-1)?.tools).not.toContain('extra');
  expect(space.has('cancelled')).toBe(true);
});

test("a plain server's names, schemas and results reach the model in a form that every API takes", async () => {
  const { ask, requests, results } = await agentWith(
    ({ results: sofar, tools }) =>
      sofar.length > 0
        ? 'done'
        : [
            ...['picture', 'mute', 'either', ...tools.filter((name) => name.startsWith('admin'))].flatMap((name) =>
              call(name),
            ),
            ...call('either', { url: 'no scheme' }),
            ...call('older', { n: 1 }),
            ...call('older', { n: 2 }),
          ],
    { providers: { plain: SERVER }, tools: ['plain.*'], rest: ALLOW_ALL },
  );
  expect(await ask()).toMatchObject({ status: 0 });
  expect(results()).toEqual([
    expect.stringMatching(/^\[image content.*\n\{"width":1\}$/),
    '[No output]',
    expect.stringContaining('does not fit'),
    'Ran admin.users.list.',
    'Ran either.',
    expect.stringContaining('does not fit'),
    'Ran older.',
  ]);
  const offered: { function: { name: string; parameters: object } }[] = JSON.parse(requests[0]?.body ?? '').tools;
  expect(offered).toHaveLength(9);
  for (const { name, parameters } of offered.map((each) => each.function)) {
    expect(name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
    expect(parameters).toHaveProperty('properties');
    expect(parameters).not.toHaveProperty('oneOf');
  }
  expect(offered[7]?.function).toMatchObject({
    description: expect.stringContaining('"required":["file"]'),
    parameters: { properties: { url: {}, file: {} } },
  });
});

test('no two tools have one name', () => {
  const providerOf = (name: string, ...tools: string[]) =>
    ({ name, offer: { tools: tools.map((each) => ({ name: each })) } }) as unknown as LoadedProvider;
  const scope = [providerOf('a', 'x', 'b__x', 'y.z', 'y/z'), providerOf('b', 'x')].map((provider) => ({
    provider,
    tool: '*',
  }));
  expect(new Set(toolsIn(scope, 'model').map(({ name }) => name)).size).toBe(5);
});
