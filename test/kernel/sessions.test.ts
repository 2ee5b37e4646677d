import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/process/liveness.ts';
import { bash, type Call, type ChatRequest, never } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block, entriesOf, transcriptFiles } from './support.ts';

const PRICED = 'input_price = 1000\noutput_price = 0';
const spawn = (prompt: string, profile?: string): Call => ['spawn_subagent', { prompt, profile }];
const forever = (call: (n: number) => Call) => (request: ChatRequest) =>
  request.tools.length > 0 ? [call(request.results.length)] : 'So far.';

test.each([
  ['error_max_turns', 2, { profile: 'max_turns = 2' }, (n: number) => bash(`echo ${n}`)],
  ['error_max_budget_usd', 3, { profile: 'max_cost_usd = 2.5', llm: PRICED }, (n: number) => bash(`echo ${n}`)],
  ['error_max_wall_clock', 1, { profile: 'max_wall_clock_s = 3' }, () => bash('sleep 600')],
  ['completed', 3, {}, () => bash('echo again')],
  ['completed', 6, {}, (n: number) => bash(`echo ${n % 2}`)],
  ['completed', 3, {}, (n: number) => bash(`git reset --hard HEAD~${n}`)],
])('ends as %s after %i calls, with a last answer', async (status, calls, parts, call) => {
  const { ask, results } = await agentWith(forever(call), { ...parts, rest: ALLOW_ALL });
  const finished = await ask('Go.', '--json');
  expect(JSON.parse(finished.stdout)).toMatchObject({ status, answer: 'So far.', note: expect.any(String) });
  expect(finished.status).toBe(status === 'completed' ? 0 : 1);
  expect(results()).toHaveLength(calls);
});

test("sub-agents have their own profile and only the prompt, and queue under their parent's bounds", async () => {
  let [running, most] = [0, 0];
  const { ask, requests, results } = await agentWith(
    async ({ users: [prompt], results: sofar }) => {
      if (prompt === 'Go.')
        return sofar.length > 0 ? 'All done.' : ['a', 'b', 'c'].map((name) => spawn(name, 'reader'));
      most = Math.max(most, ++running);
      await expect.poll(() => most).toBe(2);
      await sleep(100);
      running--;
      return `Read ${prompt}.`;
    },
    {
      providers: { agents: 'subagents' },
      llm: PRICED,
      tools: ['agents.*', 'shell.*'],
      profile: 'max_depth = 1\nmax_concurrent_subagents = 2',
      rest: ALLOW_ALL + block('agent_profile "reader"', { tools: ['files.read_file', 'agents.*'], max_depth: 5 }),
    },
  );
  expect(JSON.parse((await ask('Go.', '--json')).stdout)).toMatchObject({ answer: 'All done.', cost_usd: 5 });
  expect(results()).toEqual(['Read a.', 'Read b.', 'Read c.']);
  expect(most).toBe(2);
  expect(requests[1]).toMatchObject({ tools: ['read_file'], users: [expect.stringMatching(/^[ab]$/)] });
});

test("a sub-agent spends its parent's money, and cannot use a model that has no price", async () => {
  const { ask, results } = await agentWith(
    (request) =>
      request.users[0] === 'Go.' && request.results.length === 0
        ? [spawn('Free.', 'free'), spawn('Work.')]
        : forever((n) => bash(`echo ${n}`))(request),
    {
      providers: { agents: 'subagents', other: 'openai-compatible' },
      llm: PRICED,
      tools: ['agents.*', 'shell.*'],
      profile: 'max_cost_usd = 3',
      rest: `${ALLOW_ALL}provider "other" { base_url = "MODEL_URL/v1" }
        agent_profile "free" {\n model {\n${block('primary', { provider: 'other', id: 'x' })}}\n}`,
    },
  );
  expect(JSON.parse((await ask('Go.', '--json')).stdout)).toMatchObject({
    status: 'error_max_budget_usd',
    cost_usd: 5,
  });
  expect(results()).toEqual([
    expect.stringContaining('known price'),
    expect.stringContaining('max_cost_usd was reached'),
  ]);
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'] as const)(
  '%s ends every child, and the session can go on',
  async (signal) => {
    const { space, ask, requests } = await agentWith(
      [[bash('echo first')], [spawn('CHILD')], [bash('sleep 600 & echo $! > ../pid.tmp; mv ../pid.tmp ../pid; wait')]],
      { providers: { agents: 'subagents' }, tools: ['agents.*', 'shell.*'], rest: ALLOW_ALL },
    );
    const { child, done } = space.startReins(['agent', '-p', 'Go.']);
    await expect.poll(() => space.has('../pid')).toBe(true);
    expect((await ask('Too.', '--resume')).stderr).toContain('open in another process');
    child.kill(signal);
    expect(await done).toMatchObject({ signal });
    await expect.poll(() => isRunning(Number(space.read('../pid')))).toBe(false);
    if (signal !== 'SIGKILL')
      expect(entriesOf(space).at(-1)).toMatchObject({ kind: 'session_end', status: 'cancelled' });

    expect(await ask('Again.', '--resume')).toMatchObject({ status: 0 });
    expect(requests.at(-1)).toMatchObject({
      users: ['Go.', 'Again.'],
      results: ['first\n', expect.stringMatching(/cancelled|was stopped/)],
    });
  },
);

test('an agent that cannot write its transcript says so, and calls no model', async () => {
  const { space, ask, requests } = await agentWith([]);
  writeFileSync(`${space.stateDir}/transcripts`, '');
  expect(await ask()).toMatchObject({ status: 1, stderr: expect.stringContaining('The system refused') });
  expect(requests).toEqual([]);
});

test('a transcript is private and versioned, and survives a torn last line', async () => {
  const { space, ask, requests } = await agentWith(({ users }) => (users.at(-1) === 'Stall.' ? never() : 'Yes.'));
  expect((await ask('One.', '--resume')).stderr).toContain('None has started here');
  const { session } = JSON.parse((await ask('One.', '--json')).stdout);
  const [file = ''] = transcriptFiles(space);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  appendFileSync(file, '{"kind":"mess');
  await ask('Two.', '--resume', session);
  expect(requests.at(-1)?.users).toEqual(['One.', 'Two.']);
  expect(entriesOf(space)[0]).toEqual({ reins_transcript: 1 });

  const { child, done } = space.startReins(['agent', '--resume', '-p', 'Stall.']);
  await expect.poll(() => requests.length).toBe(3);
  child.kill('SIGINT');
  expect((await done).stderr).toContain(`--resume ${session}`);
  writeFileSync(file, readFileSync(file, 'utf8').replace(':1}', ':2}'));
  expect((await ask('Three.', '--resume')).stderr).toContain('newer Reins');
});
