import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import type { Outcome } from '../../engine/decision.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import { HOOK_EVENTS, reportedBy } from '../command-hooks.ts';
import type { Answer, Host, Message } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS, OTHER_HOOKS_REWRITE } from '../support.ts';
import { INLINE_REWRITTEN, isInlineCommand } from './hooks.ts';
import { prepareLaunch } from './launch.ts';
import { decodeModuleMessage } from './module-messages.ts';
import { hookSettings } from './settings.ts';
import { decodeSettingsHook, encodeSettingsHook } from './settings-hooks.ts';
import { tools } from './tools.ts';

const hookEvents = reportedBy(HOOK_EVENTS);

const inProcess: Capabilities = {
  events: { ...hookEvents, 'model.before_request': FULL, 'security.violation': FULL, 'coverage.changed': FULL },
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

const SWITCHED_OFF = 'tools run without any hooks under --bare, --safe-mode or disableAllHooks';
const FAILED_CALLS = "a failed call's output cannot be changed, and stays in the conversation";

const settingsHooks: Capabilities = {
  ...inProcess,
  events: {
    ...hookEvents,
    'tool.before': partial(SWITCHED_OFF),
    'tool.after': partial("what a skill's inline command prints is not seen"),
    'security.violation': partial(OTHER_HOOKS_REWRITE),
    'coverage.changed': FULL,
  },
  controls: {
    block: FULL,
    replace_input: FULL,
    replace_result: partial(FAILED_CALLS),
    withhold_result: partial(FAILED_CALLS, 'if the hook itself cannot run, the result stays in the conversation'),
  },
};

function encode(message: Message, outcome: Outcome): Answer {
  if (outcome.verdict === 'rewritten' && isInlineCommand(message))
    return { ...encode(message, { verdict: 'blocked', reason: INLINE_REWRITTEN }), instead: 'deny' };
  return 'hook' in message.payload ? { body: outcome } : encodeSettingsHook(message, outcome);
}

export const claude: Host = {
  adapter: 'claude',
  title: 'Claude Code',
  program: 'claude',
  testedVersions: '>=2.1.358 <2.2',
  tools,
  routes: {
    launched: { ...inProcess, events: { ...inProcess.events, ...LAUNCHER_EVENTS } },
    installed: { ...inProcess, events: { ...inProcess.events, 'tool.before': partial(SWITCHED_OFF) } },
    printed: settingsHooks,
  },
  decode(payload, directory, route) {
    if (route === 'printed') return decodeSettingsHook(payload, directory);
    if ('hook' in payload) return decodeModuleMessage(payload, directory);
    // Beside the module stands one settings hook, which lets a prompt in only once the module has been heard from.
    return { ...decodeSettingsHook(payload, directory), call: undefined, proof: 'needed' };
  },
  encode,
  hookSettings,
  prepareLaunch,
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
