import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { installedPlugin } from '../python-plugin.ts';
import { allUnverified, LAUNCHER_EVENTS, MAX_BUDGET_MS } from '../support.ts';
import { hookSettings, pluginFor, prepareLaunch } from './launch.ts';
import { decode, encode, OBSERVED_HOOKS } from './messages.ts';
import { tools } from './tools.ts';

const plugin: Capabilities = {
  events: {
    ...reportedBy(OBSERVED_HOOKS),
    'permission.request': partial('an approval that a tool asks for by itself is not reported'),
    'compact.after': partial('a compaction that writes no new summary is not reported'),
    'tool.before': FULL,
    'tool.after': FULL,
    'security.violation': FULL,
    'coverage.changed': FULL,
  },
  controls: {
    block: FULL,
    replace_input: partial("QwenPaw's own permission check sees only the input from before the rewrite"),
    replace_result: FULL,
    withhold_result: FULL,
  },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

export const qwenpaw: Host = {
  adapter: 'qwenpaw',
  title: 'QwenPaw',
  program: 'qwenpaw',
  testedVersions: '>=2.2 <3',
  tools,
  routes: { launched: allUnverified(plugin, LAUNCHER_EVENTS), installed: allUnverified(plugin) },
  decode,
  encode,
  hookSettings,
  prepareLaunch,
  installer: async () => ({ forUser: (request) => ({ edits: installedPlugin(pluginFor(request), request.folder) }) }),
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
