// What the kernel sends to the daemon.
import type { JsonObject } from '../../engine/json.ts';
import type { EventName } from '../../engine/vocabulary.ts';

/** The launcher and the daemon are the source of the other four. */
export const KERNEL_EVENTS = [
  'session.start',
  'input.submit',
  'model.before_request',
  'tool.before',
  'permission.request',
  'tool.after',
  'compact.before',
  'compact.after',
  'subagent.start',
  'subagent.stop',
  'turn.stop',
  'session.end',
] as const satisfies EventName[];

export type KernelEvent = (typeof KERNEL_EVENTS)[number];

export interface ToolPayload extends JsonObject {
  /** The provider's local name in agent.hcl. */
  readonly provider: string;
  /** The provider's own name for the tool, whatever the model calls it. */
  readonly tool_name: string;
  readonly tool_input: JsonObject;
  readonly call_id: string;
  readonly result?: { readonly text: string; readonly status: 'success' | 'error' | 'interrupted' };
}
