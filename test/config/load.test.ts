import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { error } from '../../src/diagnostics/diagnostic.ts';
import { toJson } from '../../src/diagnostics/render.ts';
import { MOST_FAULTS } from '../../src/diagnostics/schema.ts';
import { packageFile } from '../../src/process/installation.ts';
import { changed, faultsIn, load, VALID, withConfig } from './documents.ts';

const STEP = 'spec.events.tool.before.steps[0]';
const GUARD = '    security.violation: {enabled: true, steps: []}\n';
const before = (fields: string) => changed({ '      steps:': `      ${fields}\n      steps:` });

describe('the plan', () => {
  test('has defaults applied and leaves out what is disabled', () => {
    const text = `${changed({
      '      steps:': `      guard: security.violation
      match: {tools: [bash, "native:claude:mcp:a"]}
      steps:
        - {id: later, enabled: false, provider: gate, operation: check, effects: [ask], on_error: report}`,
    })}${GUARD}    turn.stop: {enabled: false, steps: []}
    tool.after: {enabled: true, required: true, budget_ms: 1e3, match: {tools: ["*"]}, steps: []}\n`;
    const { plan } = load(text);
    const step = { id: 'vet', index: 1, provider: 'gate', operation: 'check', effects: ['block'], onError: 'block' };
    const selectors = [
      { kind: 'portable', tool: 'bash' },
      { kind: 'native', adapter: 'claude', name: 'mcp:a' },
    ];
    expect(structuredClone(plan)).toStrictEqual({
      name: 'shop',
      revision: createHash('sha256').update(text).digest('hex'),
      daemon: { startup: 'on_demand', endpoint: 'auto', stateDir: 'auto' },
      agents: new Map([['helper', { adapter: 'openclaw', argv: ['openclaw'] }]]),
      providers: new Map([
        ['gate', { argv: ['python3', 'gate.py'], timeoutMs: 800, maxOutputBytes: 65536, config: {} }],
      ]),
      events: new Map<string, object>([
        ['tool.before', { required: false, budgetMs: 3000, selectors, guarded: true, steps: [step] }],
        ['tool.after', { required: true, budgetMs: 1000, guarded: false, steps: [] }],
        ['security.violation', { required: false, budgetMs: 3000, guarded: false, steps: [] }],
      ]),
    });
  });

  test('keeps every digit and every key of a config, also through a clone', () => {
    const { plan } = load(withConfig('{__proto__: {a: 1}, n: [-9007199254740993, 0x20000000000001, 7, 0.5]}'));
    expect(Object.entries(structuredClone(plan)?.providers.get('gate')?.config ?? {})).toEqual([
      ['__proto__', { a: 1 }],
      ['n', [-9007199254740993n, 9007199254740993n, 7, 0.5]],
    ]);
  });
});

test.each([
  ['a guard that nothing names', VALID + GUARD, ['guard_unused spec.events.security.violation.enabled']],
  ['no agents', changed({ 'helper: {adapter: openclaw, argv: [openclaw]}': '{}' }), ['no_agents spec.agents']],
  ['ask in a disabled event', changed({ 'enabled: true\n': 'enabled: false\n', '[block]': '[ask]' }), []],
  ['no effects', changed({ '[block]': '[]' }), [`too_small ${STEP}.effects`]],
  ['an empty program', changed({ '[openclaw]': '[""]' }), ['too_small spec.agents.helper.argv[0]']],
  ['128 arguments', changed({ '[openclaw]': `[${'a,'.repeat(128)}]` }), []],
  ['129 arguments', changed({ '[openclaw]': `[${'a,'.repeat(129)}]` }), ['too_large spec.agents.helper.argv']],
  ['a fraction as a limit', changed({ '800': '1.5' }), ['wrong_type spec.providers.gate.timeout_ms']],
  ['a huge limit', changed({ '800': '1e30' }), ['too_large spec.providers.gate.timeout_ms']],
  ['a name with a line break', changed({ shop: '"shop\\n"' }), ['invalid_format metadata.name']],
  ['audit off', changed({ '{enabled: true': '{enabled: false' }), ['invalid_value spec.audit.enabled']],
  ['an inherited name', changed({ 'provider: gate': 'provider: constructor' }), [`unknown_provider ${STEP}.provider`]],
  [
    'a fault under the id __proto__',
    changed({ 'helper: {adapter: openclaw': '__proto__: {adapter: nobody' }),
    ['invalid_value spec.agents.__proto__.adapter'],
  ],
  [
    '__proto__ as a field',
    changed({ 'name: shop': 'name: shop\n  __proto__: 1' }),
    ['unknown_field metadata.__proto__'],
  ],
  ['no selectors', before('match: {tools: []}'), ['too_small spec.events.tool.before.match.tools']],
  ...['native:claude:', 'native:nobody:Bash', 'native:claude:a\\n', 'Bash'].map((tool): [string, string, string[]] => [
    `the selector ${tool}`,
    before(`match: {tools: ["${tool}"]}`),
    ['invalid_format spec.events.tool.before.match.tools[0]'],
  ]),
  [
    'an unknown built-in',
    changed({ 'python3, gate.py': 'reins, provider, redcat' }),
    ['unknown_builtin spec.providers.gate.transport.argv[2]'],
  ],
  [
    "a fault in a built-in's config",
    changed({ 'python3, gate.py': 'reins, provider, redact', 'config: {}': 'config: {colour: 1}' }),
    ['unknown_field spec.providers.gate.config.colour'],
  ],
  ['a tag, with no fault that follows from it', changed({ shop: '!env NAME' }), ['custom_tag metadata.name']],
  ['a merge, with no fault that follows', changed({ 'name: shop': '<<: {name: shop}' }), ['merge_key metadata']],
])('%s', (_name, text, faults) => {
  expect(faultsIn(text)).toEqual(faults);
});

test('faults of text, shape and reference come together, in order, each at its place', () => {
  const text = changed({
    'name: shop': 'name: 123',
    timeout_ms: 'timeout',
    'config: {}': 'config: {a: 1, a: 2}',
    'provider: gate': 'provider: gaet',
  });
  const reported = load(text).diagnostics.map(toJson);
  expect(reported.map(({ line, column, code }) => `${line}:${column} ${code}`)).toEqual([
    '4:9 wrong_type',
    '14:5 missing_field',
    '17:7 unknown_field',
    '19:22 duplicate_key',
    '24:31 unknown_provider',
  ]);
  expect(reported.flatMap(({ message }) => /Did you mean .*\?|Put it in quotes/.exec(message) ?? [])).toEqual([
    'Put it in quotes',
    'Did you mean timeout_ms?',
    'Did you mean gate?',
  ]);
});

test('a later diagnostic is given its place', () => {
  const path = ['spec', 'events', 'tool.before', 'steps', 0, 'operation'];
  expect(load(VALID).locate(error('unknown_operation', 'No.', { path }))).toMatchObject({
    file: 'aw.yaml',
    range: { start: { line: 24, column: 48 }, end: { line: 24, column: 53 } },
  });
});

test('a flood of faults is cut short, and says so', () => {
  const faults = faultsIn(withConfig(`{a: [${'.nan,'.repeat(5000)}]}`));
  expect(faults).toHaveLength(MOST_FAULTS + 1);
  expect(faults.at(-1)).toBe('too_many_faults');
});

test("the manual's example is valid", () => {
  const [, example = ''] = /```yaml\n(.*?)```/s.exec(readFileSync(packageFile('docs/configuration.md'), 'utf8')) ?? [];
  expect(faultsIn(example)).toEqual([]);
});
