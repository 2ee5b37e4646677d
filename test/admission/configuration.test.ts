import { describe } from 'vitest';
import { CANARY, CODEX, envRef, OPENCLAW, SECRET, verdicts } from './support.ts';

const save = (values: typeof OPENCLAW, compute = 'kubernetes') => ({
  operation: 'configuration.save',
  installation: { compute },
  configuration: { values },
});
const P = 'models.providers.openai';
const D = 'agents.defaults';
type Row = Parameters<typeof verdicts>[1][number];
/** Values of one setting on each side of its rule. `at` is what the fault's path adds to the setting's. */
const sides = (path: string, accepted: Row[0][string][], refused: Row[0][string][], at = ''): Row[] => [
  ...accepted.map((value): Row => [{ [`~${path}`]: value }, 'ok']),
  ...refused.map((value): Row => [{ [`~${path}`]: value }, `400 ${path}${at}`]),
];
const headers = (...names: string[]) => names.map((name) => ({ [name]: '${A}' }));
const bind = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`V${n}`, { source: SECRET }]));

describe('on every Compute', () => {
  verdicts(save(OPENCLAW, 'ssh'), [
    [{ 'configuration.secretBindings': bind(64) }, 'ok'],
    [{ 'configuration.secretBindings': bind(65) }, '400 secretBindings'],
    ...['node_options', 'PYTHONPATH', 'Path', '9A'].map(
      (name): Row => [{ [`configuration.secretBindings.${name}`]: { source: SECRET } }, `400 secretBindings.${name}`],
    ),
    ...sides(
      `${P}.baseUrl`,
      ['', '${URL}', 'http://h/a@b'],
      ['/v1', 5, '$${URL}', `https://${CANARY}@h`, 'https://u:${P}@h'],
    ),
    ...sides(`${P}.api`, ['ollama', '${API}'], ['', null]),
    ...sides(`${P}.models`, [[], [{ id: 'openai/m' }]], [{}, 'm']),
    ...sides(`${P}.models`, [], [[{ id: 'm', baseUrl: '' }]], '.0.baseUrl'),
    ...sides(`${P}.models`, [], [[{ id: CANARY }]], '.0.id'),
    ...sides(`${P}.models`, [], [[{ id: 'm' }, { id: 'openai/m' }]], '.1.id'),
    ...sides(`${P}.headers`, [], [{ [`Authorization: ${CANARY}`]: 'a' }, { '': 'a' }, [['Cookie', CANARY]]]),
    ...sides(`${P}.headers.Authorization`, ['Bearer ${A}', envRef('A')], [`Bearer ${CANARY}`]),
    ...sides(`${P}.headers.X-Token`, ['${A}'], ['Bearer ${A}']),
    ...sides(`${P}.apiKey`, ['${A}'], ['$A', `\${A:-${CANARY}}`, 'a${A}', { ...envRef('A'), more: 1 }]),
    ...sides(`${P}.request.proxy.tls.passphrase`, ['${A}'], [CANARY]),
    ...sides('channels.slack.accounts.a.relay.authToken', ['${A}', '$A'], [CANARY]),
    ...sides('gateway.auth.password', [envRef('A')], [CANARY]),
    ...sides('plugins.allow', [['a']], ['a', [null]]),
    ...sides(`${D}.sandbox.mode`, ['off'], ['all']),
    ...sides(`${D}.skipBootstrap`, [true], ['yes']),
    ...sides(`${D}.skipOptionalBootstrapFiles`, [['SOUL.md']], [['AGENTS.md']]),
    ...sides('tools.$include', [], ['a.json']),
    ...sides(`${D}.model`, [{ primary: 'openai/m', fallbacks: ['openai/n'] }], [CANARY, '/m', 'openai/', 7]),
    ...sides(`${D}.model`, [], [{ primary: 'openai/m', fallbacks: [`a/${CANARY}`] }], '.fallbacks.0'),
    ...sides('agents.entries.main.model', ['openai/m'], ['openai/n']),
    ...sides(`${D}.models.openai/m.agentRuntime.id`, [], [CANARY, 'codex']),
    ...sides(`${P}.agentRuntime.id`, ['openclaw'], ['codex']),
    [{ [`~${D}.models.openai/n`]: { agentRuntime: { id: 'openclaw' } } }, 'ok'],
    [{ [`~${D}.models.openai/${CANARY}`]: {} }, `400 ${D}.models.<key 2>`],
    [
      {
        [`~${D}.models.openai/m.agentRuntime.id`]: 'codex',
        '~plugins.entries.codex': { enabled: true, config: { appServer: { transport: 'websocket' } } },
      },
      'ok',
    ],
    ...sides('agents.list', [[]], [[{ id: 'a' }]]),
    ...sides('agents.entries', [{}], [[]]),
    [{ '~agents.entries': { a: {}, b: {} } }, '400 agents.ownership'],
    [{ '~agents.entries': { a: {}, b: {} }, '~agents.ownership': 'explicit' }, 'ok'],
  ]);
});

describe('on Kubernetes', () => {
  const PROXY = 'gateway.auth.trustedProxy';
  const OWN = 'occ-workspace-files';
  const chat = [
    'utilityModel',
    'decisionModel',
    'subagents.model',
    'heartbeat.model',
    'compaction.model',
    'tts.summaryModel',
  ];
  const selections = [
    ...chat.map((name) => `agents.entries.main.${name}`),
    'tools.exec.reviewer.model',
    'hooks.gmail.model',
    'channels.modelByChannel.slack.C1',
  ];
  verdicts(save(OPENCLAW), [
    ...sides('channels.discord', [{ enabled: false }], [{}]),
    ...sides('channels.defaults', [{}], []),
    ...sides('auth', [], [{ order: {} }]),
    ...sides('env.vars.anthropic_base', [], [CANARY]),
    ...sides(
      `${P}.request.headers`,
      headers(
        'X-Token-Count',
        'Author',
        'X-Passes',
        'X-Spin',
        'CacheKeys',
        'X-Sort-Key-2',
        'X-Body-sha256',
        'X-Token-md5-rsa-ecdsa',
      ),
      headers(
        'x.jwt',
        'X-Credentials',
        'ApiKey2',
        'X-Resort-Key',
        'X-Hmac-sha-256-v2',
        'X-Key-ed25519',
        'X-Protection_Bypass',
        'X-Token-es256-rsa-1',
      ),
    ),
    ...sides(`${P}.request.auth`, [], [{}, null, { mode: 'provider-default', more: 1 }]),
    ...selections.flatMap((path) => sides(path, ['openai/n', 'alias'], [`a/${CANARY}`, 'openrouter:free'])),
    ...sides('hooks.mappings', [], [[{ model: 'a/b' }]], '.0.model'),
    ...sides(`${D}.imageModel`, [], [{ primary: 'openai/n', fallbacks: ['a/b'] }], '.fallbacks.0'),
    ...sides(
      `${P}.apiKey`,
      [envRef('OPENAI_API_KEY')],
      ['${OTHER}', envRef('OPENAI_API_KEY', 'other'), { ...envRef('OPENAI_API_KEY'), source: 'file' }],
    ),
    [{ [`~${P}.apiKey`]: envRef('OPENAI_API_KEY'), '~secrets.defaults.env': 'host' }, `400 ${P}.apiKey`],
    ...sides(
      'plugins.entries.codex.config.appServer.authToken',
      ['${A}'],
      ['${a}', envRef('A', 'other'), { ...envRef('A'), more: 1 }],
    ),
    [{ '~plugins': { deny: ['google'], entries: { google: { config: { webSearch: { apiKey: {} } } } } } }, 'ok'],
    ...sides(`${PROXY}.allowUsers`, [[OWN, 'a', 'A']], [[], OWN]),
    ...sides(
      `${PROXY}.allowUsers`,
      [],
      [
        [OWN, OWN],
        [OWN, OWN.toUpperCase()],
        [OWN, 'constructor'],
        [OWN, 'é'],
        [OWN, ''],
        [OWN, 1],
      ],
      '.1',
    ),
    ...sides(`${PROXY}.allowUsers`, [], [[OWN, 'a@b', 'A@b']], '.2'),
    ...sides(`${PROXY}.deviceAutoApprove`, [{}], [true, { enabled: 1 }, { scopes: [' '] }, { other: 1 }]),
    ...sides('channels.slack.responsePrefix', ['$A', '${a}', '${A:-b}'], ['to ${A}', envRef('A'), envRef(CANARY)]),
    ...sides('channels.msteams.appPassword', [], ['${A', '${A-b}', ' $A ', `\${${CANARY}}`]),
    [{ '~channels.slack': { enabled: false, botToken: '${A}' } }, 'ok'],
    [{ '~channels.slack.botToken': '$V0', 'configuration.secretBindings': bind(1) }, 'ok'],
  ]);
});

describe('with Codex selected', () => {
  verdicts(save(CODEX), [
    ...sides(`${D}.modelPolicy.allow`, [['codex/n']], [['alias']], '.0'),
    ...sides(`${D}.pdfModel`, ['alias'], ['openai/m']),
    ...sides(`${D}.voiceModel`, [], ['alias']),
    ...sides('plugins.allow', [[], [' ']], [['a']]),
    ...sides('plugins.deny', [['a']], [[' CODEX']]),
  ]);
});

describe('in a Preset', () => {
  const X = '{{ vars.x }}';
  const variables = { x: { type: 'string' }, on: { type: 'boolean' }, key: { type: 'password' } };
  const preset = (values: typeof OPENCLAW) => ({
    operation: 'preset.save',
    preset: { template: { variables, configuration: { values } } },
  });
  const V = 'configuration.values';
  verdicts(preset(OPENCLAW), [
    [{ '~a': '{{ vars.y }}' }, `400 ${V}.a`],
    [{ '~a': '\\{{ vars.y }} {{ other }}' }, 'ok'],
    [{ '~a': 'is {{ vars.on }}' }, `400 ${V}.a`],
    [{ '~a': '{{ vars.key }}' }, `400 ${V}.a`],
    [{ 'preset.template.agent.harnessAuth.secret': '{{ vars.key }}' }, 'ok'],
    [{ 'preset.template.agent.harnessAuth.secret': CANARY }, '400 agent.harnessAuth.secret'],
    [{ 'preset.template.variables.x.default': 1 }, '400 preset.template.variables.x.default'],
    [{ 'preset.template.variables.x.default': 'b', '~a': { b: 1, [X]: 2 } }, `400 ${V}.a.<key 2>`],
    ...sides(`${D}.model`, [X, `openai/${X}`], []),
    ...sides(`${D}.imageModel`, [X, `a${X}/m`], [`\\${X}/m`]),
    ...sides(`${P}.headers`, headers(X, `Token-${X}`), headers(`${X}-Token`, `A ${X}`)),
    ...sides(`${P}.baseUrl`, [X], [`https://u:${X}@h`]),
    ...sides(`${P}.apiKey`, [X], ['${OTHER}']),
    [{ [`~${P}.apiKey`]: envRef('OPENAI_API_KEY', 'team'), '~secrets.defaults.env': X }, 'ok'],
    [{ '~plugins.entries.google': { enabled: '{{ vars.on }}', config: { webSearch: { apiKey: {} } } } }, 'ok'],
    ...sides('gateway.auth.trustedProxy.allowUsers', [[X]], [['a']]),
    ...sides('channels.slack.botToken', ['${UNBOUND}'], [CANARY]),
    [{ '~env': { [`OPENAI_${X}`]: 'a' } }, `400 env.OPENAI_${X}`],
  ]);
  verdicts(preset(CODEX), [...sides('plugins.deny', [[X]], [[X, 'codex']]), ...sides('plugins.allow', [['a', X]], [])]);
});
