// Which of OpenClaw's hooks stands for which event. The plugin bundles this file.
import { asText, type JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';

/** The hooks whose answer changes nothing. */
export const OBSERVED_HOOKS: ReadonlyMap<string, EventName> = new Map([
  ['session_start', 'session.start'],
  ['model_call_started', 'model.before_request'],
  ['before_compaction', 'compact.before'],
  ['after_compaction', 'compact.after'],
  ['subagent_spawned', 'subagent.start'],
  ['subagent_ended', 'subagent.stop'],
  ['agent_end', 'turn.stop'],
  ['session_end', 'session.end'],
]);

/** A command that was approved after its call had returned gives its output as the prompt of a new turn. */
export function isCommandFollowUp(context: JsonObject): boolean {
  return asText(context.runId)?.startsWith('exec-approval-followup:') ?? false;
}
