import type { Call, Intent, Scene } from '../../src/engine/call.ts';

/** A launch in a project that does not exist, unless `changes` name a real one. */
export function sceneOf(changes: Partial<Scene> = {}): Scene {
  return {
    adapter: 'claude',
    agent: 'claude',
    instanceId: null,
    directory: '/home/user/project',
    projectRoot: '/home/user/project',
    env: { HOME: '/home/user' },
    enforcement: { policy: [], state: [], hooks: [] },
    maskKey: 'a key for tests',
    ...changes,
  };
}

/** The `tool.before` of a shell command. The command is only ever data. */
export function shellCall(command: string, cwd = '/home/user/project'): Call {
  const intent: Intent = { command };
  return {
    event: 'tool.before',
    sessionId: 'session-1',
    cwd,
    tool: { portableName: 'bash', nativeName: 'Bash', callId: 'call-1', input: { command }, intent },
    native: {},
  };
}
