import type { NewEntry } from '../audit/writer.ts';
import type { Call, Scene } from '../engine/call.ts';

/** The part of an audit entry that says which call it was. */
export function identify(
  scene: Pick<Scene, 'agent' | 'adapter' | 'projectRoot' | 'instanceId'>,
  call: Call,
): Omit<NewEntry, 'verdict'> {
  return {
    event: call.event,
    agent: scene.agent,
    adapter: scene.adapter,
    project: scene.projectRoot,
    launch: scene.instanceId,
    session: call.sessionId,
    call: call.tool?.callId,
    tool: call.tool?.nativeName,
  };
}
