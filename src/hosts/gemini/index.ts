import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { reportedBy } from '../command-hooks.ts';
import type { Host } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS } from '../support.ts';
import { GEMINI_HOOKS } from './hooks.ts';
import { decode, encode } from './messages.ts';
import { hookSettings } from './settings.ts';
import { tools } from './tools.ts';

const events: Capabilities['events'] = {
  ...reportedBy(GEMINI_HOOKS),
  'compact.before': partial('only a compression that the user asks for is reported'),
  'security.violation': FULL,
  'coverage.changed': FULL,
};

const launched: Capabilities = {
  events: { ...events, ...LAUNCHER_EVENTS },
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

const EDITOR_MODE = 'with --acp, which editors use, tools run without their hooks';
const LATER_REWRITE = 'a later hook can rewrite the input after the check, unnoticed';
const INJECTED = "with backgroundCompletionBehavior set to inject, a background command's output is not seen";

const standing: Capabilities = {
  ...launched,
  events: {
    ...events,
    'tool.before': partial(EDITOR_MODE),
    'tool.after': partial(EDITOR_MODE, INJECTED),
    'security.violation': partial(EDITOR_MODE, LATER_REWRITE),
    'coverage.changed': partial(LATER_REWRITE),
  },
};

export const gemini: Host = {
  adapter: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  testedVersions: '>=0.72.0 <0.73',
  tools,
  routes: { launched, installed: standing, printed: standing },
  decode,
  encode,
  hookSettings,
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
