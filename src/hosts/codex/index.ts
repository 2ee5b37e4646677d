import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS, OTHER_HOOKS_REWRITE } from '../support.ts';
import { inHarness, trialAnswer } from './harness/messages.ts';
import { CODEX_HOOKS } from './hooks.ts';
import { decode, encode } from './messages.ts';
import { hookSettings } from './settings.ts';
import { tools } from './tools.ts';

const TYPED_INPUT = 'text that the agent types into a running command is not checked';

const standing: Capabilities = {
  events: {
    ...reportedBy(CODEX_HOOKS),
    'tool.before': partial(TYPED_INPUT),
    'tool.after': partial(
      'what a command prints while Codex leaves it running is not seen',
      'the error of an MCP call or of a patch is not seen',
    ),
    'security.violation': partial(TYPED_INPUT, OTHER_HOOKS_REWRITE),
    'coverage.changed': FULL,
  },
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: ['bash', 'file_write'],
  maxBudgetMs: MAX_BUDGET_MS,
};

const launched: Capabilities = {
  ...standing,
  events: {
    ...standing.events,
    ...LAUNCHER_EVENTS,
    'tool.before': FULL,
    'security.violation': partial(OTHER_HOOKS_REWRITE),
  },
};

export const codex: Host = {
  adapter: 'codex',
  title: 'Codex',
  program: 'codex',
  testedVersions: '>=0.177.4 <0.178',
  tools,
  // A Harness is a launch of Codex's app server, whose clients can change nothing about its hooks.
  routes: { launched, installed: standing, printed: standing, dedicated: launched },
  decode: (payload, directory, route) =>
    route === 'dedicated' ? inHarness(decode(payload, directory)) : decode(payload, directory),
  encode: (message, outcome) => trialAnswer(message) ?? encode(message, outcome),
  hookSettings,
  prepareLaunch: async (request) =>
    request.dedicated
      ? (await import('./harness/launch.ts')).prepareHarness(request)
      : (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
