import { describe } from 'vitest';
import { API_KEY, CANARY, CODEX, changed, envRef, id, OPENCLAW, SECRET, verdicts } from './support.ts';

const FILES = { 'agent.initialWorkspaceFiles': { 'SOUL.md': 'Be brief.' } };
const REPOSITORY = { 'agent.repositoryBindings': [{ repositoryRef: 'docs' }] };
const SOURCE = { method: 'credential_source', sourceId: id('cs') };
const OWN = 'occ-workspace-files';
const embedded = { operation: 'agent.deploy', configuration: { values: OPENCLAW }, agent: { harnessAuth: API_KEY } };
const codex = changed(embedded, {
  installation: { runtime: { gatewayNodeSelector: { pool: 'a' }, channels: {} }, gatewayRouting: {} },
  'configuration.values': CODEX,
  'agent.executionMode': 'dedicated',
});
type Row = Parameters<typeof verdicts>[1][number];
const gateway = (path: string, accepted: Row[0][string], refused: Row[0][string]): Row[] => [
  [{ [`~gateway.${path}`]: accepted }, 'ok'],
  [{ [`~gateway.${path}`]: refused }, `409 gateway.${path}`],
];

describe('deploying embedded OpenClaw', () => {
  const search = '~plugins.entries.google.config.webSearch.apiKey';
  verdicts(embedded, [
    [{ 'agent.harnessAuth': null }, '409'],
    [{ 'agent.harnessAuth': { method: 'api_key' } }, '400 agent.harnessAuth.source'],
    [{ 'agent.harnessAuth': { method: 'runtime' } }, '400 harnessAuth.method'],
    [{ 'agent.harnessAuth': SOURCE }, '400 harnessAuth.method'],
    [{ '~agents': undefined }, '400 agents.defaults.model'],
    [{ '~agents.defaults': { model: 'anthropic/m' } }, 'ok'],
    [{ '~agents.defaults': { model: 'anthropic/m' }, '~plugins.entries.anthropic': {} }, '400 agents.defaults.models'],
    [{ '~agents.defaults.model': { primary: 'openai/m', fallbacks: ['openai/n'] } }, '400 agents.defaults.models'],
    [{ '~channels.slack': {} }, '400 channels.slack'],
    [{ '~plugins.deny': ['file-transfer'] }, 'ok'],
    [{ [search]: '${A}' }, `400 ${search.slice(1)}`],
    [{ [search]: '${APP_SERVER_TOKEN}' }, `400 ${search.slice(1)}`],
    ...gateway('tls.enabled', false, true),
    ...gateway('tailscale.mode', 'off', CANARY),
    ...gateway('bind', 'auto', 'custom'),
    [{ '~gateway': { bind: 'custom', customBindHost: '0.0.0.0' } }, 'ok'],
    ...gateway('auth.mode', 'trusted-proxy', 'token'),
    ...gateway('auth.password', envRef('OPENCLAW_GATEWAY_PASSWORD'), envRef('OTHER')),
    ...gateway('trustedProxies', [], ['10.0.0.0/8']),
    [{ '~gateway.trustedProxies': ['b', 'a'], 'installation.network.gatewayTrustedProxyCidrs': ['a', 'b'] }, 'ok'],
    ...gateway('allowRealIpFallback', true, false),
    ...gateway('auth.trustedProxy.userHeader', 'x-occ-identity', CANARY),
    ...gateway('auth.trustedProxy.allowLoopback', false, true),
    ...gateway('auth.trustedProxy.requiredHeaders', ['x-team'], ['Cookie']),
    ...gateway('auth.identityScopes', { [OWN]: ['operator.admin'] }, { [OWN]: ['operator.admin'], [CANARY]: [] }),
    [{ '~gateway.auth.trustedProxy': { deviceAutoApprove: { scopes: ['operator.admin'] } } }, 'ok'],
    [
      { '~gateway.auth.trustedProxy': { allowUsers: [OWN, 'a'], deviceAutoApprove: { scopes: ['operator.admin'] } } },
      '409 gateway.auth.trustedProxy.deviceAutoApprove.scopes',
    ],
    [{ '~gateway.auth.trustedProxy.allowUsers': [] }, '400 gateway.auth.trustedProxy.allowUsers'],
    [{ 'installation.compute': 'local' }, 'ok'],
    [{ 'installation.compute': 'local', 'agent.harnessAuth': { method: 'runtime' } }, 'ok'],
    [{ 'installation.compute': 'local', 'agent.harnessAuth.method': 'oauth' }, '400 harnessAuth.method'],
    [
      { 'installation.compute': 'local', ...FILES, '~agents.defaults.workspace': CANARY },
      '400 agents.defaults.workspace',
    ],
    [{ 'installation.compute': 'local', ...REPOSITORY }, '409'],
    [{ 'installation.compute': 'ssh' }, '400 harnessAuth.method'],
    [{ 'installation.compute': 'docker' }, 'ok'],
  ]);
});

describe('deploying dedicated Codex', () => {
  verdicts(codex, [
    [{ 'agent.harnessAuth.method': 'codex_pat' }, 'ok'],
    [{ 'agent.harnessAuth': SOURCE, 'installation.sandbox': { id: 'box' } }, '409'],
    [{ '~agents.entries': { other: {} } }, '400 agents.entries'],
    [{ '~plugins.entries.codex.config.appServer.authToken': '${APP_SERVER_TOKEN}' }, 'ok'],
    [{ '~channels.slack.botToken': '${A}', 'configuration.secretBindings.A.source': SECRET }, 'ok'],
    [{ 'installation.runtime.gatewayNodeSelector': {} }, '400 runtime.gatewayNodeSelector'],
    [{ ...FILES, '~agents.defaults.workspace': '/home/node/workspace' }, 'ok'],
    [{ ...REPOSITORY, 'installation.network.repositoryCredentials': {} }, 'ok'],
    [{ 'installation.compute': 'docker' }, 'ok'],
    [{ 'installation.compute': 'local' }, '409'],
  ]);
});

describe('deploying dedicated OpenClaw', () => {
  const P = 'models.providers.openai';
  const row = { id: 'm', contextWindow: 9, maxTokens: 9, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } };
  const base = changed(codex, {
    'installation.sandbox': { id: 'box', credentialGateway: true },
    'configuration.values': OPENCLAW,
    [`~${P}`]: { api: 'openai-responses', baseUrl: 'https://api.openai.com/v1', models: [row] },
  });
  verdicts(base, [
    [{ [`~${P}.api`]: undefined }, `400 ${P}.models.0.api`],
    [{ [`~${P}.baseUrl`]: 'https://other.example/v1' }, `400 ${P}.baseUrl`],
    [{ [`~${P}.baseUrl`]: 'https://other.example/v1', 'agent.harnessAuth': SOURCE }, 'ok'],
    [{ [`~${P}.baseUrl`]: 'https://other.example:8443/v1', 'agent.harnessAuth': SOURCE }, `400 ${P}.baseUrl`],
    [{ [`~${P}.models.0.maxTokens`]: 0 }, `400 ${P}.models.0.maxTokens`],
    [{ [`~${P}.models.0.cost.cacheRead`]: -1 }, `400 ${P}.models.0.cost.cacheRead`],
    [{ [`~${P}.headers`]: { 'X-Team': 'a' } }, `400 ${P}.headers`],
    [{ '~agents.defaults': { model: 'anthropic/m' }, '~models': undefined }, '409'],
    [{ ...REPOSITORY, 'installation.network.repositoryCredentials': {} }, '409'],
  ]);
});

describe('provisioning', () => {
  verdicts({ ...codex, operation: 'agent.provision' }, [
    [{ 'installation.compute': 'docker' }, '503'],
    [{ 'agent.executionMode': undefined }, '400 executionMode'],
    [{ 'agent.harnessAuth': { method: 'runtime' } }, '400 harnessAuth'],
    [{ '~gateway.bind': 'loopback' }, '409 gateway.bind'],
    [{ '~gateway.auth.trustedProxy.deviceAutoApprove': 1 }, '409 gateway.auth.trustedProxy.deviceAutoApprove'],
    [{ '~agents.defaults.models': undefined }, '400 agents.defaults.models'],
    [{ 'installation.network.pluginStatusProxySourceCidrs': ['a'] }, '400 gateway.auth.password'],
    [{ 'agent.harnessAuth.method': 'oauth', 'installation.sandbox': { id: 'box' } }, '409'],
  ]);
});

describe('saving an Agent', () => {
  const elsewhere = { '~agents.defaults.workspace': CANARY };
  const completed = { workspaceSetup: 'completed', configurationId: id('cfg'), executionMode: 'embedded' };
  verdicts({ ...embedded, operation: 'agent.save' }, [
    [{ '~agents': undefined, 'agent.harnessAuth': { method: 'runtime' } }, 'ok'],
    [{ 'agent.harnessAuth': SOURCE }, 'ok'],
    [{ '~channels.slack.botToken': '${A}' }, 'ok'],
    [{ '~gateway.bind': 'loopback' }, 'ok'],
    [{ '~plugins.deny': [1] }, '400 plugins.deny'],
    [
      { '~agents.defaults.model': { primary: 'openai/m', fallbacks: ['a/b'] } },
      '400 agents.defaults.model.fallbacks.0',
    ],
    [REPOSITORY, '409'],
    [{ ...elsewhere, stored: {} }, 'ok'],
    [{ ...elsewhere, stored: completed, 'agent.configurationId': id('cfg', 2) }, '400 agents.defaults.workspace'],
    [{ ...elsewhere, stored: { ...completed, executionMode: 'dedicated' } }, '400 agents.defaults.workspace'],
    [{ ...elsewhere, ...FILES, '~agents.entries.main.workspace': '/home/node/.openclaw/workspace' }, 'ok'],
    [{ 'installation.compute': 'docker', ...FILES, '~agents.defaults.skipBootstrap': false }, 'ok'],
    [
      { 'installation.compute': 'docker', ...FILES, '~agents.defaults.skipOptionalBootstrapFiles': ['USER.md'] },
      '400 agents.defaults.skipOptionalBootstrapFiles',
    ],
    [{ operation: 'agent.validate', 'agent.harnessAuth': { method: 'codex_pat' } }, '400 harnessAuth.method'],
  ]);
});
