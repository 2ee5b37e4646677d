import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { HOOK_EVENTS, reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { allUnverified, LAUNCHER_EVENTS, MAX_BUDGET_MS, OTHER_HOOKS_REWRITE } from '../support.ts';
import { prepareLaunch } from './launch.ts';
import { decode, encode } from './messages.ts';
import { hookSettings } from './settings.ts';
import { tools } from './tools.ts';

const UNSEEN_OUTPUT =
  'the message of a tool that crashes, and output that a tool keeps no record of, cannot be changed';

const settingsHooks: Capabilities = {
  events: { ...reportedBy(HOOK_EVENTS), 'security.violation': partial(OTHER_HOOKS_REWRITE), 'coverage.changed': FULL },
  controls: {
    block: FULL,
    replace_input: FULL,
    replace_result: partial(UNSEEN_OUTPUT),
    withhold_result: partial(UNSEEN_OUTPUT, 'if the hook itself cannot run, the result goes out'),
  },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

export const qoder: Host = {
  adapter: 'qoder',
  title: 'Qoder CLI',
  program: 'qodercli',
  testedVersions: '>=1.1.64 <1.2',
  tools,
  routes: {
    launched: allUnverified(settingsHooks, LAUNCHER_EVENTS),
    installed: allUnverified(settingsHooks),
    printed: allUnverified(settingsHooks),
  },
  decode,
  encode,
  hookSettings,
  prepareLaunch,
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
