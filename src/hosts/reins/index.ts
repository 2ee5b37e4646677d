import { join } from 'node:path';
import { FULL } from '../../engine/capabilities.ts';
import { asObject, asText } from '../../engine/json.ts';
import { EVENT_NAMES, PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import type { Host, Message } from '../host.ts';
import { MAX_BUDGET_MS } from '../support.ts';
import { unreadablePayload } from '../tools.ts';
import { agentFiles, prepareLaunch } from './launch.ts';
import { KERNEL_EVENTS } from './payload.ts';
import { tools } from './tools.ts';

/** The kernel behind `reins agent`. */
export const reins: Host = {
  adapter: 'reins',
  title: 'the Reins kernel',
  program: 'reins',
  testedVersions: '*',
  tools,
  routes: {
    launched: {
      events: Object.fromEntries(EVENT_NAMES.map((event) => [event, FULL])),
      controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
      tools: PORTABLE_TOOLS,
      maxBudgetMs: MAX_BUDGET_MS,
    },
  },
  decode(payload, directory) {
    const sessionId = asText(payload.session_id) ?? null;
    const message: Message = { payload, sessionId, directory, proof: 'live' };
    if (payload.event === 'loaded') return message;
    const event = KERNEL_EVENTS.find((name) => name === payload.event);
    if (!event) throw unreadablePayload('It names no event.');

    const hasTool = event.startsWith('tool.') || event === 'permission.request';
    const asked = hasTool ? tools.call(payload.tool_name, payload.tool_input, payload.call_id) : undefined;
    const { text = '', status } = asObject(payload.result);
    const result = {
      value: text,
      status: status === 'error' || status === 'interrupted' ? status : 'success',
    } as const;
    const tool = asked && event === 'tool.after' ? { ...asked, result } : asked;
    const [turnId, prompt] = [asText(payload.turn_id), asText(payload.prompt)];
    return { ...message, call: { event, sessionId, cwd: directory, tool, turnId, prompt, native: payload } };
  },
  encode: (_message, outcome) => ({ body: outcome }),
  hookSettings: ({ directory, env }) => [
    ...agentFiles(join(directory, 'agent.hcl')),
    // Its dev_overrides could put any program in a provider's place.
    join(env.XDG_CONFIG_HOME || join(env.HOME ?? '/', '.config'), 'agent/config.hcl'),
  ],
  prepareLaunch,
  rehearsal: async () => (await import('./rehearsal.ts')).rehearsal,
};
