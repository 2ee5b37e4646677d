import { type Capabilities, FULL, NONE, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { HOOK_EVENTS, reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS } from '../support.ts';
import { decode, encode } from './messages.ts';
import { hookSettings } from './settings.ts';
import { tools } from './tools.ts';

const FAILED_IN_BATCH = "of several calls made at once, only the last can have a failure's output changed";
const FAILED_UNANSWERED = "a failed call's output goes out while the daemon does not answer";

const installed: Capabilities = {
  events: {
    ...reportedBy(HOOK_EVENTS),
    'tool.after': partial('what a monitored or background command prints is not seen'),
    'session.end': partial('a run without a terminal does not report its end'),
    'security.violation': FULL,
    'coverage.changed': FULL,
  },
  controls: {
    block: FULL,
    replace_input: NONE,
    replace_result: partial(FAILED_IN_BATCH),
    withhold_result: partial(FAILED_IN_BATCH, FAILED_UNANSWERED),
  },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

const printed: Capabilities = {
  ...installed,
  controls: {
    ...installed.controls,
    withhold_result: partial(FAILED_IN_BATCH, FAILED_UNANSWERED, 'if the hook itself cannot run, the result goes out'),
  },
};

export const qwen: Host = {
  adapter: 'qwen',
  title: 'Qwen Code',
  program: 'qwen',
  testedVersions: '>=0.24.4 <0.25',
  tools,
  routes: { launched: { ...installed, events: { ...installed.events, ...LAUNCHER_EVENTS } }, installed, printed },
  decode,
  encode,
  hookSettings,
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
