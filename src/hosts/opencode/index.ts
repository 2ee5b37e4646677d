import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import type { Host } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS, OTHER_HOOKS_REWRITE } from '../support.ts';
import { prepareLaunch } from './launch.ts';
import { decode, EVENTS } from './messages.ts';
import { hookSettings } from './settings.ts';
import { tools } from './tools.ts';

const plugin: Capabilities = {
  events: {
    ...Object.fromEntries([...EVENTS.values()].map((event) => [event, FULL])),
    'subagent.start': FULL,
    'subagent.stop': FULL,
    'security.violation': FULL,
    'coverage.changed': FULL,
  },
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

const NO_HOOKS = partial(
  'tools run without any hooks under --pure',
  "tools run without any hooks in a session that is driven through the server's /api/session",
);

/** Only a launch comes last among the plugins, and chooses the command. */
const installed: Capabilities = {
  ...plugin,
  events: {
    ...plugin.events,
    'tool.before': NO_HOOKS,
    'tool.after': NO_HOOKS,
    'security.violation': partial(OTHER_HOOKS_REWRITE),
  },
};

export const opencode: Host = {
  adapter: 'opencode',
  title: 'opencode',
  program: 'opencode',
  testedVersions: '>=1.19.5 <1.20',
  tools,
  routes: {
    launched: { ...plugin, events: { ...plugin.events, ...LAUNCHER_EVENTS } },
    installed,
  },
  decode,
  encode: (_, outcome) => ({ body: outcome }),
  hookSettings,
  prepareLaunch,
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
