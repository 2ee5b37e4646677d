import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { allUnverified, LAUNCHER_EVENTS, MAX_BUDGET_MS } from '../support.ts';
import { decode, encode, OBSERVED_HOOKS } from './messages.ts';
import { hookSettings } from './profile.ts';
import { tools } from './tools.ts';

const results = partial('the output in the notice that a background process has ended is not checked');
const laterRewrites = partial('another plugin can rewrite the input after the check, unnoticed');

const plugin: Capabilities = {
  events: {
    ...reportedBy(OBSERVED_HOOKS),
    'session.start': partial('a resumed session is not reported'),
    'tool.before': FULL,
    'tool.after': FULL,
    'security.violation': laterRewrites,
    'coverage.changed': laterRewrites,
  },
  controls: { block: FULL, replace_input: FULL, replace_result: results, withhold_result: results },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

export const hermes: Host = {
  adapter: 'hermes',
  title: 'Hermes',
  program: 'hermes',
  testedVersions: '>=0.21 <0.24',
  tools,
  routes: { launched: allUnverified(plugin, LAUNCHER_EVENTS), installed: allUnverified(plugin) },
  decode,
  encode,
  hookSettings,
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
