import { createHash, randomUUID } from 'node:crypto';
import type { Call, Scene, ToolCall } from '../../engine/call.ts';
import { canonicalJson, requestTooLarge } from './canonical.ts';
import {
  API_VERSION,
  MOST_MESSAGE_BYTES,
  type ProviderEvent,
  type ProviderRequest,
  type ProviderTool,
  type ResultProjection,
} from './messages.ts';

/** A request as it is sent, with what the reply must echo. */
export interface SealedRequest {
  readonly text: string;
  readonly id: string;
  readonly digest?: string;
}

const MOST_ID_LENGTH = 512;

/** `fields` are those that the method adds, but for `input_digest`. */
export function seal(method: ProviderRequest['method'], fields?: object): SealedRequest {
  const id = randomUUID();
  const body = canonicalJson({ api_version: API_VERSION, request_id: id, method, ...fields });
  const digest = method === 'invoke' ? `sha256:${createHash('sha256').update(body).digest('hex')}` : undefined;
  const text = digest ? `${body.slice(0, -1)},"input_digest":"${digest}"}` : body;
  if (Buffer.byteLength(text) > MOST_MESSAGE_BYTES) throw requestTooLarge();
  return { text, id, digest };
}

/** Providers check requests against a closed schema, so an event has the protocol's fields and no others. */
export function eventOf(call: Call, scene: Scene, projection?: ResultProjection): ProviderEvent {
  const common = {
    name: call.event,
    agent: { adapter: scene.adapter, binding_id: scene.agent, instance_id: idOf(scene.instanceId) },
    session_id: idOf(call.sessionId),
    native: call.native,
  };
  switch (call.event) {
    case 'tool.before':
    case 'tool.after':
    case 'security.violation':
      return { ...common, tool: call.tool && toolOf(call.tool, projection) };
    case 'input.submit':
      return { ...common, turn_id: idOf(call.turnId), input: { text: call.prompt ?? '' } };
    case 'turn.stop':
      return { ...common, turn_id: idOf(call.turnId) };
    default:
      return common;
  }
}

function toolOf(tool: ToolCall, projection: ResultProjection | undefined): ProviderTool {
  return {
    name: tool.portableName ?? tool.nativeName,
    native_name: tool.nativeName,
    call_id: idOf(tool.callId),
    input: tool.input,
    result: tool.result?.value ?? null,
    result_projection: projection,
  };
}

/** An id that the protocol cannot carry is sent as missing. The host's payload still has it. */
function idOf(id: string | null | undefined): string | null {
  return id && id.length <= MOST_ID_LENGTH ? id : null;
}
