import { type Capabilities, FULL, partial } from '../../engine/capabilities.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import type { Host } from '../host.ts';
import { LAUNCHER_EVENTS, MAX_BUDGET_MS } from '../support.ts';
import { OBSERVED_HOOKS } from './events.ts';
import { hookSettings } from './locations.ts';
import { decode, encode } from './messages.ts';
import { tools } from './tools.ts';

const SOME_SESSIONS = partial("a session of `agent --local` or of the gateway's HTTP API is not reported");

const plugin: Capabilities = {
  events: {
    ...Object.fromEntries([...OBSERVED_HOOKS.values()].map((event) => [event, FULL])),
    'session.start': SOME_SESSIONS,
    'session.end': SOME_SESSIONS,
    'input.submit': FULL,
    'tool.before': FULL,
    'tool.after': FULL,
    'security.violation': FULL,
    'coverage.changed': FULL,
  },
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: MAX_BUDGET_MS,
};

const NOT_LOADED = partial(
  '`agent exec` runs tools without any hooks',
  'OpenClaw goes on without the plugin if that is switched off or fails to load',
);
const FROZEN_INPUT = partial('another plugin that asks for approval decides which input runs');

/** Only a launch has the interlock, and chooses the command. */
const installed: Capabilities = {
  ...plugin,
  events: { ...plugin.events, 'tool.before': NOT_LOADED, 'tool.after': NOT_LOADED, 'security.violation': FROZEN_INPUT },
  controls: { ...plugin.controls, replace_input: FROZEN_INPUT },
};

/** A Gateway whose turns run in a Codex Harness, which reports their course. This part judges OpenClaw's own tools. */
const dedicated: Capabilities = {
  ...plugin,
  events: {
    'tool.before': FULL,
    'tool.after': partial(
      'the message of a tool that fails by throwing is not seen',
      'the output of a command that is approved after its call has returned is not seen',
    ),
    'security.violation': FULL,
    'coverage.changed': FULL,
    ...LAUNCHER_EVENTS,
  },
};

export const openclaw: Host = {
  adapter: 'openclaw',
  title: 'OpenClaw',
  program: 'openclaw',
  testedVersions: '>=2026.9.6 <2026.10',
  tools,
  routes: { launched: { ...plugin, events: { ...plugin.events, ...LAUNCHER_EVENTS } }, installed, dedicated },
  decode,
  encode,
  hookSettings,
  prepareLaunch: async (request) => (await import('./launch.ts')).prepareLaunch(request),
  installer: async () => (await import('./install.ts')).installer,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
