// Runs inside OpenClaw. It carries events to the daemon and applies the answers.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asText, type JsonObject } from '../../engine/json.ts';
import { createAsk, type PluginSettings } from '../plugin-client.ts';
import { type PluginAnswer, UNREACHABLE } from '../plugin-protocol.ts';
import { MARKS } from '../preload.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';
import { isCommandFollowUp, OBSERVED_HOOKS } from './events.ts';
import {
  type HookContext,
  handToInterlock,
  PLUGIN_ID,
  type PluginApi,
  type ToolDecision,
  type ToolEvent,
} from './plugin-api.ts';

/** Fields that hold a whole conversation, or that are not data. */
const LEFT_OUT = { messages: undefined, systemPrompt: undefined, abortSignal: undefined, trace: undefined };

const MOST_REPORTS = 10;
const WAIT = { timeoutMs: HOOK_TIMEOUT_MS };
const LAST = { ...WAIT, priority: Number.MIN_SAFE_INTEGER };

/** Where this session's tools work, which OpenClaw does not tell a hook before the call. */
function workingDirectory({ config, runtime }: PluginApi, context: HookContext): string | undefined {
  // A subagent's hooks name no agent, only the session that asked for it: `agent:ID:…`.
  const sessionKey = context.sessionKey ?? asText(context.requesterSessionKey);
  const agentId = context.agentId ?? /^agent:([^:]+):/.exec(sessionKey ?? '')?.[1];
  if (!agentId) return undefined;
  const session = sessionKey ? runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
  const { entries, defaults } = asObject(config.agents);
  return (
    asText(session?.spawnedCwd) ??
    asText(asObject(asObject(entries)[agentId]).cwd) ??
    asText(asObject(defaults).cwd) ??
    asText(session?.spawnedWorkspaceDir) ??
    runtime.agent.resolveAgentWorkspaceDir(config, agentId)
  );
}

/** OpenClaw merges a rewrite over the original, so each key that is left out has to be unset. */
function replacing(original: JsonObject, input: JsonObject): JsonObject {
  return { ...Object.fromEntries(Object.keys(original).map((key) => [key, undefined])), ...input };
}

function register(api: PluginApi, { folder, launched, observesModel }: PluginSettings): void {
  const askDaemon = createAsk(folder);

  async function ask(hook: string, event: JsonObject, context: HookContext): Promise<PluginAnswer> {
    const cwd = asText(event.cwd) ?? workingDirectory(api, context);
    const payload = { hook, cwd, event: { ...event, ...LEFT_OUT }, ctx: { ...context, ...LEFT_OUT } };
    const answer = await askDaemon(payload).catch((): PluginAnswer => ({ verdict: 'blocked', reason: UNREACHABLE }));
    if (answer.systemMessage) api.logger.warn(answer.systemMessage);
    return answer;
  }

  async function beforeTool(event: ToolEvent, context: HookContext): Promise<ToolDecision> {
    const answer = await ask('before_tool_call', event, context);
    if ('reason' in answer) return { block: true, blockReason: answer.reason };
    const params = answer.verdict === 'rewritten' ? replacing(event.params, answer.input) : undefined;
    const recheck = async (changed: JsonObject) => {
      const second = await ask('recheck', { ...event, params: changed }, context);
      return 'reason' in second ? { block: true, blockReason: second.reason } : {};
    };
    // The last hook to give `params` wins. With no interlock to check another's, the checked ones are given back.
    return { params: handToInterlock({ params, recheck }) ? params : (params ?? event.params) };
  }
  api.on('before_tool_call', beforeTool, LAST);

  api.registerAgentToolResultMiddleware(
    async (event, context) => {
      const answer = await ask('tool_result_middleware', event, context);
      if ('reason' in answer)
        return { result: { ...event.result, content: [{ type: 'text', text: answer.reason }], details: {} } };
      return answer.verdict === 'redacted' ? { result: answer.result } : undefined;
    },
    { runtimes: ['openclaw', 'codex'] },
  );

  api.on(
    'before_agent_run',
    async (event, context) => {
      const answer = await ask('before_agent_run', event, context);
      return 'reason' in answer && isCommandFollowUp(context)
        ? { outcome: 'block', reason: answer.reason, message: answer.reason }
        : { outcome: 'pass' };
    },
    WAIT,
  );

  for (const [hook, event] of OBSERVED_HOOKS) {
    if (observesModel || event !== 'model.before_request')
      api.on(hook, async (fields, context) => void (await ask(hook, fields, context)), WAIT);
  }

  /** While OpenClaw loads its other plugins it can hold this thread past the deadline, and the report is then never sent. */
  async function reportLoaded(): Promise<void> {
    for (let tries = 0; tries < MOST_REPORTS && !existsSync(join(folder, MARKS.live)); tries++)
      await ask('loaded', {}, {});
  }
  // Other modes only list what a plugin offers.
  if (launched && api.registrationMode === 'full') void reportLoaded();
}

/** OpenClaw runs a copy of this file, so the door cannot be found from here. */
export function createPlugin(settings: PluginSettings) {
  return { id: PLUGIN_ID, register: (api: PluginApi) => register(api, settings) };
}
