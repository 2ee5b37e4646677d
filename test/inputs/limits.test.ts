// Input past a limit of docs/limits.md is refused by a process with little memory and little processor time.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limitPassed, outlineOf } from '../../src/engine/json-limits.ts';
import { ENTRY_FILE } from '../../src/process/installation.ts';
import { run } from '../support/command.ts';
import { Hook } from '../support/hooks.ts';
import { policyOf } from '../support/policy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';

const MIB = 2 ** 20;
/** The system counts only the seconds in which the process runs, so a busy machine makes no difference. */
const CAPPED = ['sh', '-c', 'ulimit -t 10; exec "$@"', 'sh', process.execPath, '--max-old-space-size=128', ENTRY_FILE];

const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels);
const wide = (values: number) => `[${'{},'.repeat(values)}0]`;
const levels = Array.from({ length: 30 }, (_, n) => n);
const aliasBomb = `a0: &a0 [x]\n${levels.map((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`).join('')}`;
const loopBomb = `settings {\n log_level = ${levels.reduce((inner, n) => `[for v${n} in [1, 2, 3] : ${inner}]`, '1')}\n}`;

test.each<[string, string, RegExp, () => string]>([
  ['validate', 'aw.yaml', /4 MiB/, () => aliasBomb],
  ['validate', 'aw.yaml', /32 levels/, () => nested(MIB)],
  ['validate', 'aw.yaml', /4 MiB/, () => '#'.repeat(5 * MIB)],
  ['validate', 'agent.hcl', /128 levels/, () => `a = ${nested(MIB)}`],
  ['validate', 'agent.hcl', /steps|too much/, () => loopBomb],
  ['validate', 'openclaw.json', /64 levels/, () => nested(50_000)],
  ['validate', 'openclaw.json', /too many values/, () => wide(MIB)],
  ['admit', 'request.json', /too many values/, () => wide(MIB)],
  ['fleet apply -f', 'fleet.yaml', /4 MiB/, () => aliasBomb],
  ['fleet serve --port 0 --installation', 'installation.yaml', /4 MiB/, () => aliasBomb],
  ['replay --json', 'past.jsonl', /"unreadableLines":2/, () => `${nested(8 * MIB)}\n${wide(4 * MIB)}`],
  ['install claude', '.claude/settings.json', /256 levels/, () => `{"a": ${nested(MIB)}}`],
])('%s %s: %s', async (verb, file, refusal, text) => {
  const cwd = scratchFolder({ [file]: text() });
  const args = verb.startsWith('install') ? verb.split(' ') : [...verb.split(' '), file];
  const { signal, stdout, stderr } = await run([...CAPPED, ...args], { cwd, env: { HOME: cwd } });
  expect([signal, stdout + stderr]).toEqual([null, expect.stringMatching(refusal)]);
});

test('check refuses each line that is past a limit, and goes on', async () => {
  const cwd = scratchFolder({ 'policy.json': policyOf() });
  const line = (input: string) => `{"tool": "bash", "input": ${input}}\n`;
  const commands = ['a;'.repeat(4 * MIB), 'x'.repeat(64 * MIB), 'ls'].map((command) => JSON.stringify({ command }));
  const input = [nested(4 * MIB), wide(4 * MIB), ...commands].map(line).join('');
  const { stdout } = await run([...CAPPED, 'check', '--config', 'policy.json'], { cwd, env: { HOME: cwd }, input });
  expect(stdout).toMatch(/^.*256 levels.*\n.*500000 values.*\n.*command\.unreadable.*\n.*64 MiB.*\nallow\n$/);
});

test('a hook payload past a limit is denied or withheld, and audited, and the daemon lives on', async () => {
  const space = new Workspace();
  const daemon = run([...CAPPED, 'daemon', 'start', '--foreground'], { cwd: space.project, env: space.env });
  await expect.poll(() => space.daemonPid()).toBeDefined();
  const hook = await Hook.print(space);
  const send = async (fields: object, bomb: string) => {
    const payload = hook.payload('ls', { ...fields, tool_use_id: 'last' }).replace('"BOMB"', bomb);
    const { stdout } = await hook.raw(payload, { NODE_OPTIONS: '--max-old-space-size=128' });
    return JSON.parse(stdout).hookSpecificOutput;
  };
  expect(await send({ tool_input: { command: 'ls', more: 'BOMB' } }, nested(4 * MIB))).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining('256 levels'),
  });
  expect(await send({ hook_event_name: 'PostToolUse', tool_response: 'BOMB' }, wide(2 * MIB))).toMatchObject({
    updatedToolOutput: [{ text: expect.stringContaining('500000 values') }],
  });
  expect(await space.audit()).toMatchObject(
    ['blocked', 'withheld'].map((verdict) => ({ verdict, call: 'last', failure: 'input_too_large' })),
  );
  await space.reins(['daemon', 'stop']);
  expect(await daemon).toMatchObject({ status: 0, stderr: '' });
});

test('the limit of nesting is exact, and brackets in a string do not count', () => {
  expect([256, 257].map((depth) => limitPassed(nested(depth)))).toEqual([undefined, '256 levels of nesting']);
  expect(limitPassed(JSON.stringify(['\\', `\\"${nested(300)}`]))).toBeUndefined();
});

test('an outline is the value with its deep collections emptied and its long ones cut', () => {
  const outline = (value: unknown, depth: number): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    const members = Object.entries(value).slice(0, depth > 4 ? 0 : 32);
    const kept = members.map(([key, member]) => [key, outline(member, depth + 1)]);
    return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
  };
  const values = fc.array(fc.jsonValue({ maxDepth: 6 }), { maxLength: 40, size: 'max' });
  const property = fc.property(values, (value) => {
    const json = JSON.stringify([[value]]);
    expect(JSON.parse(outlineOf(json))).toEqual(outline(JSON.parse(json), 1));
  });
  fc.assert(property, { seed: 9, numRuns: 100 });
});
