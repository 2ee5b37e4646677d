import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planOf } from '../../src/daemon/policy-source.ts';
import type { Call } from '../../src/engine/call.ts';
import { type DecideOptions, decide } from '../../src/engine/decide.ts';
import { closedOutcome } from '../../src/engine/decision.ts';
import { type Effect, type Invocation, type Provider, ProviderFailure } from '../../src/engine/provider.ts';
import { claude } from '../../src/hosts/claude/index.ts';
import { eventOf, policyOf, providerOf, stepOf } from '../support/policy.ts';
import { shellCall } from '../support/scene.ts';

type Behaviour = (invocation: Invocation, clock: { now: number }) => readonly Effect[];

const commandOf = ({ call }: Invocation) => call.tool?.intent.command ?? '';
const append =
  (text: string): Behaviour =>
  (invocation) => [{ type: 'replace_input', input: { command: commandOf(invocation) + text } }];
const taking =
  (ms: number): Behaviour =>
  (_invocation, clock) => {
    clock.now += ms;
    return [];
  };

/** Each operation's name says what it does. */
const OPERATIONS: Record<string, Behaviour> = {
  pass: () => [],
  note: () => [{ type: 'observe', reasonCode: 'noted' }],
  block: () => [{ type: 'block', reasonCode: 'no', text: 'Never.' }],
  bind: () => [{ type: 'block', reasonCode: 'self', binding: true }],
  blockAB: (invocation) => (commandOf(invocation).endsWith('AB') ? [{ type: 'block', reasonCode: 'ab' }] : []),
  addA: append('A'),
  addB: append('B'),
  shout: ({ call }) => [{ type: 'replace_result', value: `${call.tool?.result?.value}!` }],
  take60: taking(60),
  take200: taking(200),
  crash: () => {
    throw new ProviderFailure('exit', 'exited');
  },
  bug: () => {
    throw new Error('SECRET');
  },
};

const planWith = (events: object, timeoutMs = 1000) =>
  planOf({ text: policyOf({ budgetMs: 100, providers: { p: providerOf(['p'], {}, timeoutMs) }, events }) }).plan;

async function run(events: object, call = shellCall('x'), options: DecideOptions & { timeoutMs?: number } = {}) {
  const clock = { now: 0 };
  const seen: Invocation[] = [];
  const provider = {
    async invoke(invocation: Invocation) {
      seen.push(invocation);
      return OPERATIONS[invocation.operation]?.(invocation, clock) ?? [];
    },
  } as Provider;
  const plan = planWith(events, options.timeoutMs);
  const engine = {
    plan,
    adapter: 'claude',
    providers: new Map([['p', provider]]),
    interpret: claude.tools.interpret,
    now: () => clock.now,
  } as const;
  return { ...(await decide(engine, call, options)), seen };
}

const BEFORE = ['observe', 'block', 'replace_input'];
const steps = (operations: readonly string[], effects = BEFORE, onError = 'block') =>
  operations.map((operation, at) => stepOf('p', operation, effects, onError, `s${at}`));
const before = (operations: readonly string[], onError = 'block', rest = {}) => ({
  'tool.before': eventOf(steps(operations, BEFORE, onError), rest),
});
const after = (operations: readonly string[], onError: string) => ({
  'tool.after': eventOf(steps(operations, ['replace_result'], onError)),
});
const guarded = (own: readonly string[], guard: readonly string[], rest = {}) => ({
  ...before(own, 'block', { guard: 'security.violation' }),
  'security.violation': eventOf(steps(guard, ['block']), rest),
});

function resultCall(value: string): Call {
  const call = shellCall('x');
  return { ...call, event: 'tool.after', tool: call.tool && { ...call.tool, result: { value, status: 'success' } } };
}

describe('steps', () => {
  test('run in order, and stop at a block', async () => {
    const { outcome, rule, steps } = await run(before(['note', 'block', 'pass']));
    expect(outcome).toEqual({ verdict: 'blocked', reason: 'Blocked by Reins, rule no: Never.' });
    expect([rule, ...steps.map(({ status }) => status)]).toEqual(['no', 'ok', 'ok', 'skipped']);
  });

  test('an observation changes nothing but the record', async () => {
    expect(await run(before(['note']))).toMatchObject({ outcome: { verdict: 'allowed' }, rule: 'noted' });
  });

  test('rewrites chain, of inputs and of results', async () => {
    expect((await run(before(['addB', 'addA']))).outcome).toEqual({ verdict: 'rewritten', input: { command: 'xBA' } });
    expect((await run(after(['shout', 'shout'], 'report'), resultCall('hi'))).outcome).toEqual({
      verdict: 'redacted',
      result: 'hi!!',
    });
  });

  test('the guard sees the final input, under its own name', async () => {
    const { outcome, seen } = await run(guarded(['addA', 'blockAB', 'addB'], ['blockAB']));
    expect(outcome.verdict).toBe('blocked');
    expect(seen.at(-1)?.call).toMatchObject({ event: 'security.violation', tool: { input: { command: 'xAB' } } });
  });

  test('a second check blocks, and does not rewrite again', async () => {
    expect((await run(guarded(['addA'], ['blockAB']), shellCall('x'), { recheck: true })).outcome).toEqual({
      verdict: 'allowed',
    });
    expect((await run(guarded(['addA'], ['blockAB']), shellCall('xAB'), { recheck: true })).outcome.verdict).toBe(
      'blocked',
    );
  });

  test('a grant lifts a block, unless it is binding, and later steps still run', async () => {
    const isGranted = () => true;
    expect((await run(before(['block', 'addA']), shellCall('x'), { isGranted })).outcome.verdict).toBe('rewritten');
    expect((await run(before(['bind']), shellCall('x'), { isGranted })).outcome.verdict).toBe('blocked');
  });
});

test.each([
  [['*'], true],
  [['bash'], true],
  [['file_read', 'native:claude:Bash'], true],
  [['file_read', 'file_write'], false],
  [['native:claude:bash'], false],
  [['native:qoder:Bash'], false],
])('the selectors %j take a shell call: %s', async (tools, taken) => {
  const events = before(['block'], 'block', { match: { tools } });
  expect((await run(events)).seen).toHaveLength(taken ? 1 : 0);
  expect(closedOutcome(planWith(events), 'claude', shellCall('x'), '').verdict).toBe(taken ? 'blocked' : 'allowed');
});

describe('failures', () => {
  test('report goes on, block denies, withhold_result hides', async () => {
    expect(await run(before(['crash', 'addA'], 'report'))).toMatchObject({
      outcome: { verdict: 'rewritten' },
      failure: 'exit',
    });
    expect(await run(before(['note', 'crash']))).toMatchObject({
      outcome: { verdict: 'blocked' },
      failure: 'exit',
      rule: undefined,
      blocks: [],
    });
    expect((await run(after(['shout', 'crash', 'shout'], 'withhold_result'), resultCall('hi'))).outcome.verdict).toBe(
      'withheld',
    );
  });

  test('an effect that the step does not list fails the whole reply', async () => {
    const events = { 'tool.before': eventOf(steps(['addA'], ['observe'], 'report')) };
    expect(await run(events)).toMatchObject({ outcome: { verdict: 'allowed' }, failure: 'effect_not_allowed' });
  });

  test('an unexpected error is a failure that says nothing of its cause', async () => {
    const decision = await run(before(['bug']));
    expect(decision.outcome.verdict).toBe('blocked');
    expect(JSON.stringify(decision)).not.toContain('SECRET');
  });

  test('without the daemon, only what could block or withhold is closed', () => {
    const verdict = (events: object, call: Call) => closedOutcome(planWith(events), 'claude', call, '').verdict;
    expect(verdict({ 'tool.before': eventOf(steps(['note'], ['observe'], 'report')) }, shellCall('x'))).toBe('allowed');
    expect(verdict(guarded([], ['block']), shellCall('x'))).toBe('blocked');
    expect(verdict(after(['shout'], 'report'), resultCall('hi'))).toBe('allowed');
    expect(verdict(after(['shout'], 'withhold_result'), resultCall('hi'))).toBe('withheld');
  });
});

describe('budgets', () => {
  const budgets = async (...args: Parameters<typeof run>) => (await run(...args)).seen.map(({ budgetMs }) => budgetMs);

  test("a step gets the least of its provider's limit and the time left", async () => {
    expect(await budgets(before(['take60', 'pass']), shellCall('x'), { timeoutMs: 70 })).toEqual([70, 40]);
    expect(await budgets(before(['pass'], 'block', { budget_ms: 500 }), shellCall('x'), { startedAt: -20 })).toEqual([
      480,
    ]);
  });

  test("the guard gets the least of its own budget and its parent's remainder", async () => {
    expect(await budgets(guarded(['take60'], ['pass'], { budget_ms: 500 }))).toEqual([100, 40]);
    expect(await budgets(guarded(['take60'], ['pass'], { budget_ms: 10 }))).toEqual([100, 10]);
  });

  test('a late reply fails, and so does each step after the time is up', async () => {
    const { steps, seen } = await run(before(['take200', 'block', 'block'], 'report'));
    expect(steps.map(({ failure }) => failure)).toEqual(Array(3).fill('deadline_exceeded'));
    expect(seen).toHaveLength(1);
  });
});

test('whatever comes before it, a guard that blocks or fails is never passed', async () => {
  const anySteps = fc.array(fc.constantFrom(...Object.keys(OPERATIONS)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(
      anySteps,
      fc.constantFrom('report', 'block'),
      fc.constantFrom('block', 'crash'),
      async (own, onError, last) => {
        const { outcome, steps } = await run({
          ...guarded([], [last]),
          ...before(own, onError, { guard: 'security.violation' }),
        });
        expect(outcome.verdict).toBe('blocked');
        expect(steps).toHaveLength(own.length + 1);
      },
    ),
    { seed: 7, numRuns: 150 },
  );
});
