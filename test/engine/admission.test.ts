import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/config/default-policy.ts';
import { planOf } from '../../src/daemon/policy-source.ts';
import { formatPath } from '../../src/diagnostics/render.ts';
import { admit } from '../../src/engine/admission.ts';
import { type Capabilities, FULL, NONE, partial, unverified } from '../../src/engine/capabilities.ts';
import { claude } from '../../src/hosts/claude/index.ts';
import { HOSTS } from '../../src/hosts/registry.ts';
import { openProvider } from '../../src/providers/open.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { sceneOf } from '../support/scene.ts';
import { Workspace } from '../support/workspace.ts';

const ABLE = claude.routes.launched;
const PROVIDERS = {
  p: puppet(),
  redact: providerOf(['reins', 'provider', 'redact']),
  unused: providerOf(['/no/such/program']),
};

async function admitText(text: string, capabilities: Capabilities) {
  const { plan } = planOf({ text });
  const opened: string[] = [];
  const { diagnostics, plan: admitted } = await admit(plan, { adapter: 'claude', capabilities }, (id) => {
    opened.push(id);
    return openProvider(plan.providers.get(id) ?? expect.fail(), sceneOf({ directory: '/' }), plan.revision);
  });
  const found = diagnostics.map(
    ({ severity, code, path }) => `${severity} ${code} ${formatPath(path?.slice(2) ?? [])}`,
  );
  return { found, opened, events: [...admitted.events.keys()] };
}

const admitting = (events: object, capabilities = ABLE, providers = {}) =>
  admitText(policyOf({ events, providers: { ...PROVIDERS, ...providers } }), capabilities);
const withControl = (changes: Partial<Capabilities['controls']>) => ({
  ...ABLE,
  controls: { ...ABLE.controls, ...changes },
});
const observe = stepOf('p', 'observe', ['observe'], 'report');
const replace = (onError: string) => stepOf('p', 'replace', ['replace_result'], onError);

describe("against the host's table", () => {
  test('an observation with no source is reported and dropped, unless it is required', async () => {
    const deaf = { ...ABLE, events: { 'tool.before': FULL } };
    expect(await admitting({ 'turn.stop': eventOf([observe]) }, deaf)).toEqual({
      found: ['warning event_unavailable turn.stop'],
      opened: [],
      events: [],
    });
    expect((await admitting({ 'turn.stop': eventOf([], { required: true }) }, deaf)).found).toEqual([
      'error event_unsupported turn.stop',
    ]);
    expect((await admitting({ 'tool.after': eventOf([replace('report')]) }, deaf)).found).toEqual([
      'error event_unsupported tool.after',
    ]);
  });

  test('a control that the host lacks is refused though not required, with no process started', async () => {
    const events = {
      'tool.before': eventOf([
        { ...observe, enabled: false, id: 'off' },
        stepOf('p', 'rewrite', ['replace_input'], 'block'),
      ]),
    };
    expect(await admitting(events, withControl({ replace_input: NONE, block: NONE }))).toMatchObject({
      found: [
        'error effect_unsupported tool.before.steps[1].effects',
        'error effect_unsupported tool.before.steps[1].on_error',
      ],
      opened: [],
    });
  });

  test('withholding must be verified', async () => {
    const { found } = await admitting(
      { 'tool.after': eventOf([replace('withhold_result')]) },
      withControl({ withhold_result: unverified(FULL) }),
    );
    expect(found).toEqual(['error withholding_unverified tool.after.steps[0].on_error']);
  });

  test('required redaction may not merely report', async () => {
    const { found } = await admitting({ 'tool.after': eventOf([replace('report')], { required: true }) });
    expect(found).toEqual(['error required_redaction_reports tool.after.steps[0].on_error']);
  });

  test('holes are named, and refuse a required event', async () => {
    const holed = withControl({ replace_result: partial('a hole') });
    const found = async (required: boolean) =>
      (await admitting({ 'tool.after': eventOf([replace('withhold_result')], { required }) }, holed)).found;
    expect(await found(false)).toEqual(['warning partial_coverage tool.after']);
    expect(await found(true)).toEqual(['error required_but_partial tool.after.required']);
  });

  test('a budget may be as long as the hook can wait, and no longer', async () => {
    const found = async (budget_ms: number) =>
      (await admitting({ 'tool.before': eventOf([GUARD_STEP], { budget_ms }) })).found;
    expect(await found(ABLE.maxBudgetMs)).toEqual([]);
    expect(await found(ABLE.maxBudgetMs + 1)).toEqual(['error budget_too_long tool.before.budget_ms']);
  });

  test('a selector that can never match is reported, and steps out of its reach are not admitted', async () => {
    const events = (tools: string[]) => ({
      'tool.before': eventOf([observe], { match: { tools }, guard: 'security.violation' }),
      'security.violation': eventOf([GUARD_STEP]),
    });
    const warning = 'warning selector_never_matches tool.before.match.tools[0]';
    expect(await admitting(events(['native:hermes:terminal']))).toEqual({ found: [warning], opened: [], events: [] });
    expect(await admitting(events(['file_read', 'bash']), { ...ABLE, tools: ['bash'] })).toMatchObject({
      found: [warning],
      opened: ['p', 'guard'],
    });
  });
});

describe('against real providers', () => {
  test.each([
    [stepOf('p', 'missing', ['block'], 'block'), 'unknown_operation tool.before.steps[0].operation'],
    [stepOf('p', 'replace', ['observe'], 'block'), 'operation_lacks_event tool.before.steps[0].operation'],
    [stepOf('p', 'observe', ['observe', 'block'], 'block'), 'operation_lacks_effect tool.before.steps[0].effects'],
    [stepOf('unused', 'check', ['block'], 'block'), 'provider_failed unused.transport.argv'],
  ])('%j is refused', async (step, fault) => {
    expect((await admitting({ 'tool.before': eventOf([step]) })).found).toEqual([`error ${fault}`]);
  });

  test('a provider may refuse its config', async () => {
    const { found } = await admitting({ 'tool.before': eventOf([observe]) }, ABLE, { p: puppet({ invalid: true }) });
    expect(found).toEqual(['error config_refused p.config']);
  });

  test('masking is refused without the step that keeps a mask from being saved', async () => {
    const mask = { 'tool.after': eventOf([stepOf('redact', 'mask', ['replace_result'], 'report')]) };
    const protect = (rest = {}) => ({
      'tool.before': eventOf([stepOf('redact', 'protect', ['block'], 'block')], rest),
    });
    const missing = ['error companion_missing tool.after.steps[0].operation'];
    expect((await admitting(mask)).found).toEqual(missing);
    expect((await admitting({ ...mask, ...protect({ match: { tools: ['bash'] } }) })).found).toEqual(missing);
    expect((await admitting({ ...mask, ...protect() })).found).toEqual([]);
  });
});

describe('the default policy', () => {
  const routes = HOSTS.flatMap((host) =>
    Object.entries(host.routes).map(([route, capabilities]) => ({ ...host, route, capabilities })),
  );

  test.each(routes)('as init writes it for $adapter is admitted on its $route route too', async (agent) => {
    const { found } = await admitText(
      defaultPolicy([{ ...agent, capabilities: agent.routes.launched }]),
      agent.capabilities,
    );
    expect(found.filter((each) => each.startsWith('error'))).toEqual([]);
  });

  test.each(routes)('is admitted on $adapter, $route', async (agent) => {
    const { found, events } = await admitText(defaultPolicy([agent]), agent.capabilities);
    expect(found.filter((each) => each.startsWith('error'))).toEqual([]);
    expect(events).toContain('tool.before');
  });

  test.each([...HOSTS.map(({ adapter }) => [adapter]), HOSTS.map(({ adapter }) => adapter)].map((names) => [names]))(
    'as init writes it for %j is valid, admitted and trusted',
    async (names) => {
      const space = new Workspace();
      expect(await space.reins(['init', ...names])).toMatchObject({ status: 0 });
      expect(await space.reins(['admit', 'aw.yaml'])).toMatchObject({
        status: 0,
        stdout: `Admitted: ${names.join(', ')}.\n`,
      });
      expect((await space.reins(['check', 'git reset --hard'])).stdout).toContain('rule git.');
    },
  );

  test('says what it leaves out', () => {
    const text = defaultPolicy([
      { ...claude, capabilities: withControl({ replace_result: NONE, block: partial('some hole') }) },
    ]);
    expect(text).toContain('# Redaction is left out: claude');
    expect(text).toContain('# Not covered on claude: some hole.');
  });
});
