// Runs inside opencode. It carries events to the daemon and applies the answers.
import { asObject, asText, type Json, type JsonObject } from '../../engine/json.ts';
import { createAsk, type PluginSettings } from '../plugin-client.ts';
import { type PluginAnswer, UNREACHABLE } from '../plugin-protocol.ts';
import { LOCK } from './lock.ts';

type Fields = Record<string, Json | undefined>;

interface ToolInput extends JsonObject {
  readonly sessionID: string;
  readonly callID: string;
}

interface Part extends ToolInput {
  readonly id: string;
  readonly tool?: string;
  readonly state?: { status: string; input: Json; error?: string; metadata?: Fields };
}

interface Permissions {
  readonly permission?: Fields;
}

const BUS_EVENTS = ['session.created', 'session.idle', 'session.compacted', 'permission.asked'];

/** opencode goes on with the object that it handed out, so that object must change. */
function replaceInPlace(target: Fields, fields: Json): void {
  for (const key of Object.keys(target)) delete target[key];
  Object.assign(target, fields);
}

function createHooks({ folder, launched, observesModel }: PluginSettings, cwd: string) {
  const askDaemon = createAsk(folder);
  const subagents = new Set<unknown>();
  /** The sessions in a turn. opencode can call one idle several times. */
  const busy = new Set<unknown>();
  /** The errors that this plugin raised, which are no tool's output. */
  const ownErrors = new Set<string>();
  /** By part id, what the model may read of a failed call. */
  const screened = new Map<string, string>();
  /** By call id, the input of each call under way. The record of a failed call may hold the one before a rewrite. */
  const inputs = new Map<string, Json>();
  let reported: Promise<unknown> = Promise.resolve();

  async function ask(hook: string, input: JsonObject, output?: Json): Promise<PluginAnswer> {
    const payload = { hook, cwd, subagent: subagents.has(input.sessionID), input, output };
    return askDaemon(payload).catch(() => ({ verdict: 'blocked', reason: UNREACHABLE }));
  }

  /** opencode does not wait for a bus event's handler, so observations queue up here to keep their order. */
  function report(hook: string, input: JsonObject, output?: Json): Promise<unknown> {
    reported = reported.then(() => ask(hook, input, output));
    return reported;
  }

  function stop(reason: string): never {
    ownErrors.add(reason);
    throw new Error(reason);
  }

  /** A failed call has no after hook, so its text is checked on its way to the model. */
  async function screen({ id, tool, sessionID, callID, state }: Part): Promise<void> {
    if (state?.status !== 'error' || ownErrors.has(state.error ?? '')) return;
    const { metadata = {} } = state;
    const interrupted = metadata.interrupted === true && typeof metadata.output === 'string';
    let text = screened.get(id) ?? String(interrupted ? metadata.output : state.error);
    if (!screened.has(id)) {
      const args = inputs.get(callID) ?? state.input;
      inputs.delete(callID);
      const answer = await ask('tool.failed', { tool, sessionID, callID, args, interrupted }, text);
      if ('reason' in answer) text = answer.reason;
      else if (answer.verdict === 'redacted') text = String(answer.result);
      screened.set(id, text);
    }
    if (interrupted) metadata.output = text;
    else state.error = text;
  }

  return {
    async config(config: Permissions & { agent?: Record<string, Permissions> }) {
      if (!launched) return;
      for (const { permission } of [config, ...Object.values(config.agent ?? {})]) delete permission?.[LOCK];
      await report('loaded', {});
    },
    async 'tool.execute.before'(input: ToolInput, output: { args: Fields }) {
      const answer = await ask('tool.execute.before', input, output);
      if ('reason' in answer) stop(answer.reason);
      if (answer.verdict === 'rewritten') replaceInPlace(output.args, answer.input);
      inputs.set(input.callID, output.args);
    },
    async 'tool.execute.after'(input: ToolInput, output?: Fields) {
      // A subtask that failed has no output, and is screened as a failed call.
      if (!output) return;
      inputs.delete(input.callID);
      const answer = await ask('tool.execute.after', input, output);
      if ('reason' in answer) stop(answer.reason);
      if (answer.verdict === 'redacted') replaceInPlace(output, answer.result);
    },
    async 'experimental.chat.messages.transform'(_: unknown, { messages }: { messages: { parts: Part[] }[] }) {
      for (const { parts } of messages) for (const part of parts) await screen(part);
    },
    'chat.message'(input: JsonObject, { parts }: { parts: JsonObject[] }) {
      busy.add(input.sessionID);
      return report('chat.message', input, {
        parts: parts.filter(({ type, synthetic }) => type === 'text' && !synthetic),
      });
    },
    /** Only these fields, since the others hold the provider's API key. */
    async 'chat.params'({ sessionID, agent, model }: JsonObject) {
      const { id, providerID } = asObject(model);
      if (observesModel) await report('chat.params', { sessionID, agent, model: { id, providerID } });
    },
    'experimental.session.compacting': (input: JsonObject) => report('experimental.session.compacting', input),
    async event({ event }: { event: { type: string; properties: JsonObject } }) {
      const { type, properties } = event;
      const { sessionID, info } = properties;
      if (type.startsWith('session.') && asText(asObject(info).parentID)) subagents.add(sessionID);
      if (type === 'session.idle' && !busy.delete(sessionID)) return;
      if (BUS_EVENTS.includes(type)) await report(type, properties);
    },
    dispose: () => reported,
  };
}

/** Installed hooks stand back in a launch, which has its own. */
export function createPlugin(settings: PluginSettings) {
  const standsBack = !settings.launched && process.env.OPENCODE_CONFIG_CONTENT?.includes(LOCK);
  return async ({ directory }: { directory: string }) => (standsBack ? {} : createHooks(settings, directory));
}
