import { expect, test } from 'vitest';
import { providerEnvironment } from '../../src/config/agent/environment.ts';
import { agentOf, block, brief, declare, load } from './support.ts';

const entry = (fields: string) => block('required_providers', `a = ${fields}`);
const provider = (...items: string[]) => declare('a') + block('provider "a"', ...items);
const profile = (...items: string[]) => declare('a') + block('agent_profile "p"', ...items);
const policy = (match: string, name = 'p') => block(`policy "${name}"`, `match = ${match}`, 'action = "deny"');
const hook = (point: string, mode = 'observe') => block(`hook "${point}"`, 'provider = "a"', `mode = "${mode}"`);
const settings = (...items: string[]) => block('settings', ...items);
const choice = (type: string, name = 'a') => block(type, `provider = "${name}"`, `id = "${type}"`);

test.each([
  ['a = 1', 'unknown_field a'],
  ['settings = {}', 'wrong_form settings'],
  ['settings "a" {}', 'wrong_labels settings'],
  ['policy "" {}', 'wrong_labels policy'],
  [settings() + settings(), 'duplicate_block settings'],
  [declare() + declare(), 'duplicate_block required_providers'],
  [entry('"github.com/a/b"'), 'wrong_type required_providers.a'],
  [entry('{ source = "github.com/a/b", version = 1 }'), 'wrong_type required_providers.a.version'],
  [entry('{ source = "github.com/a/b", version = "1", alias = "c" }'), 'unknown_field required_providers.a.alias'],
  [entry('{ source = "github.com/a/..", version = "1" }'), 'invalid_source required_providers.a.source'],
  [entry('{ source = "github.com.example/a/b", version = "1" }'), 'invalid_source required_providers.a.source'],
  [entry('{ source = env("A"), version = "1" }'), 'unknown_function required_providers.a'],
  [entry('{ source = "builtin/shel" }'), 'unknown_builtin required_providers.a.source'],
  [entry('{ source = "builtin/shell", version = "1" }'), 'warning unused_version required_providers.a'],
  [entry('{ source = "builtin/openai" }'), 'missing_field provider.a.api_key'],
  ['provider "a" {}', 'undeclared_provider provider.a'],
  [provider('environment {}', 'environment {}'), 'duplicate_block provider.a.environment'],
  [provider('environment "b" {}'), 'wrong_labels provider.a.environment'],
  [provider(block('environment', 'B {}')), 'wrong_form provider.a.environment.B'],
  [provider('environment { B = null }'), 'wrong_type provider.a.environment.B'],
  [provider('environment { B = "\\u0000" }'), 'invalid_format provider.a.environment.B'],
  [provider('environment = { B = "c" }'), 'warning environment_argument provider.a.environment'],
  [policy('{ tool = "a" }'), 'unknown_field policy.p.match.tool'],
  [policy('{ tool_name = null }'), 'wrong_type policy.p.match.tool_name'],
  [policy('{ risk = "low" }') + policy('{ risk = "high" }'), 'duplicate_block policy.p'],
  [policy('{ provider = "b" }'), 'warning undeclared_provider policy.p.match.provider'],
  [policy('{ tool_name = "shell.*" }'), 'warning exact_tool_name policy.p'],
  [policy('{ kind = "data_source", risk = "high" }'), 'warning never_matches policy.p'],
  [policy('{}') + policy('{}', 'q'), 'warning empty_match policy.p', 'policy_conflict policy.q'],
  [profile('max_turns = "5"'), 'wrong_type agent_profile.p.max_turns'],
  [profile('max_cost_usd = -1'), 'too_small agent_profile.p.max_cost_usd'],
  [profile('tools = ["a.", ".b"]'), 'invalid_tool agent_profile.p.tools[0]', 'invalid_tool agent_profile.p.tools[1]'],
  [profile('tools = ["b.*"]'), 'warning undeclared_provider agent_profile.p.tools[0]'],
  [profile(block('model', choice('primary'), choice('primary'))), 'duplicate_block agent_profile.p.model.primary'],
  [profile(block('model', choice('primary', 'b'))), 'undeclared_provider agent_profile.p.model.primary.provider'],
  [profile(block('model', 'primary = {}')), 'wrong_form agent_profile.p.model.primary'],
  [hook('plan-ready'), 'undeclared_provider hook.plan-ready.provider'],
  [declare('a') + hook('post-apply', 'veto'), 'warning veto_point hook.post-apply'],
  [declare('a') + hook('plan-ready', 'transform'), 'warning transform_point hook.plan-ready'],
  [declare('a') + hook('post-apply') + hook('post-apply'), 'warning duplicate_hook hook.post-apply'],
  [settings('log_level = "INFO"'), 'invalid_value settings.log_level'],
  [settings('telemetry = "true"'), 'wrong_type settings.telemetry'],
  [settings('default_frontend = "tui"'), 'warning undeclared_provider settings.default_frontend'],
  [settings('default_tool_timeout_ms = 3e9'), 'too_large settings.default_tool_timeout_ms'],
  [settings('event_bus { subscribe_queue_bound = 0 }'), 'too_small settings.event_bus.subscribe_queue_bound'],
  [settings('doom_loop { threshold = 6 }'), 'too_large settings.doom_loop.threshold'],
  [settings('doom_loop { window_size = 2 }'), 'too_small settings.doom_loop.window_size'],
])('%j gives %s', (text, ...expected) => expect(brief(load(text).diagnostics)).toEqual(expected));

test.each(['^1.2.0', '~1.2.0', '== 1.2.3', 'v1.2.3', '1.x', 'latest', '>= 1.0 < 2.0', '', '1,', '=> 1', '1.2.3.4'])(
  'the constraint %j is refused',
  (version) => {
    const { diagnostics } = load(entry(`{ source = "gitlab.com/a/b/c", version = "${version}" }`));
    expect(brief(diagnostics)).toEqual(['invalid_format required_providers.a.version']);
  },
);

test('an empty file has every default', () => {
  const { settings: defaults, profiles } = agentOf('');
  expect(defaults).toEqual({
    logLevel: 'info',
    telemetry: false,
    retry: { baseDelayMs: 500, backoffFactor: 2, maxRetries: 5 },
    observability: {
      endpoint: 'localhost:4317',
      protocol: 'grpc',
      samplingRatio: 1,
      tracesEnabled: true,
      metricsEnabled: true,
      logsEnabled: true,
      exportIntervalMs: 10_000,
      serviceName: 'pluggableharness-agent',
      resourceAttrs: {},
    },
    eventBus: { subscribeQueueBound: 1024 },
    defaultHookTimeoutMs: 5000,
    defaultToolTimeoutMs: 30_000,
    doomLoop: { windowSize: 8, threshold: 3 },
  });
  expect(agentOf(settings('event_bus {}')).settings).toMatchObject({ ...defaults, range: {} });
  expect(profiles.get('default')).toMatchObject({ maxTurns: 200, maxCostUsd: 5, maxWallClockS: 3600, tools: [] });
});

test('a declared profile has only the bounds that it sets, and its primary comes first', () => {
  const model = block('model', choice('fallback'), choice('primary'));
  const text =
    declare('a') + block('agent_profile default', model, 'tools = ["a.b.c"]', 'max_turns = 0', 'max_depth = 0');
  expect(agentOf(text).profiles.get('default')).toMatchObject({
    models: [{ id: 'primary' }, { id: 'fallback' }],
    tools: [{ provider: 'a', tool: 'b.c' }],
    maxTurns: undefined,
    maxCostUsd: undefined,
    maxDepth: 0,
  });
});

test('providers and hooks keep the order of the text, in plain data', () => {
  const blocks = `provider "d" {}\n${hook('session-end')}provider "b" {}\n${hook('session-start')}`;
  const agent = agentOf(declare('d', 'c', 'b', 'a') + blocks + settings('default_hook_timeout_ms = 7'));
  expect([...agent.providers.keys()]).toEqual(['d', 'b', 'a', 'c']);
  expect(agent.hooks).toMatchObject([{ point: 'session-end', timeoutMs: 7 }, { point: 'session-start' }]);
  expect(structuredClone(agent)).toEqual(agent);
});

test("a provider's environment is the allowlist and then its own entries by name", () => {
  const env = { HOME: '/home/user', PATH: '/bin', OTHER: 'secret', PROXY: 'p', EMPTY: '' };
  const text = provider(block('environment', 'Z = env("PROXY")', 'HOME = "/elsewhere"', 'A = env("EMPTY")'));
  const [first] = agentOf(text, { env }).providers.values();
  expect(first && JSON.stringify(providerEnvironment(first, env))).toBe(
    '{"PATH":"/bin","HOME":"/elsewhere","A":"","Z":"p"}',
  );
  expect(first?.body.blocks).toEqual([]);
});

test.each([
  ['none', 'warning unset_variable provider.a.api_key', 'warning unset_variable provider.a.environment.B'],
  ['environment', 'warning unset_variable provider.a.api_key', 'unset_variable provider.a.environment.B'],
  ['all', 'unset_variable provider.a.api_key', 'unset_variable provider.a.environment.B'],
] as const)('unset variables when the caller needs %s', (needs, ...expected) => {
  const text =
    entry('{ source = "builtin/openai" }') +
    block('provider "a"', 'api_key = env("K")', 'environment { B = env("B") }');
  expect(brief(load(text, { needs }).diagnostics)).toEqual(expected);
});

test('faults past the first thousand are not listed, and warnings never crowd out an error', () => {
  const many = (line: (index: number) => string) => Array.from({ length: 5000 }, (_, index) => line(index)).join('\n');
  const { diagnostics } = load(many((index) => `a${index} = 1`));
  expect(brief(diagnostics.slice(999))).toEqual(['unknown_field a999', 'too_many_faults']);
  const warned = many((index) => policy(`{ provider = "p${index}" }`, `p${index}`));
  expect(load(warned).agent?.policies).toHaveLength(5000);
  expect(load(warned + hook('plan-ready')).agent).toBeUndefined();
});
