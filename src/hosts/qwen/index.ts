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
const EDITOR_MODE = "with --acp, which editors use, a failed call's output cannot be changed";
const HOOK_DIES = 'if the hook itself cannot run, the result goes out';

const events: Capabilities['events'] = {
  ...reportedBy(HOOK_EVENTS),
  'tool.after': partial('what a monitored or background command prints is not seen'),
  'session.end': partial('a run without a terminal does not report its end'),
  'security.violation': FULL,
  'coverage.changed': FULL,
};

/** With a route's further holes: in any change to a result, and in withholding alone. */
const capabilities = (changing: readonly string[], withholding: readonly string[] = []): Capabilities => ({
  events,
  controls: {
    block: FULL,
    replace_input: NONE,
    replace_result: partial(FAILED_IN_BATCH, ...changing),
    withhold_result: partial(FAILED_IN_BATCH, FAILED_UNANSWERED, ...changing, ...withholding),
  },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
});

export const qwen: Host = {
  adapter: 'qwen',
  title: 'Qwen Code',
  program: 'qwen',
  testedVersions: '>=0.24.4 <0.25',
  tools,
  routes: {
    launched: { ...capabilities([]), events: { ...events, ...LAUNCHER_EVENTS } },
    installed: capabilities([EDITOR_MODE]),
    printed: capabilities([EDITOR_MODE], [HOOK_DIES]),
  },
  decode,
  encode,
  hookSettings,
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
