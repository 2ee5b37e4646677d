/** By kind, the columns that `get` shows: a heading, and the field's dotted path. */
export const READABLE = {
  agents: {
    NAME: 'name',
    STATE: 'state',
    REVISION: 'runtime.revision',
    'LIVE POLICY': 'policy',
    RESTARTS: 'runtime.restarts',
    ENDPOINT: 'runtime.endpoint',
    ERROR: 'runtime.error.message',
  },
  revisions: { REVISION: 'revision', STATUS: 'status', PROGRESS: 'progress', ERROR: 'error.message' },
  policies: { NAME: 'name', VERSION: 'version', ROLLOUT: 'rollout.status', ERROR: 'rollout.error.message' },
  configurations: { NAME: 'name', GENERATION: 'generation', ID: 'id' },
  secrets: { NAME: 'name', GENERATION: 'generation', ID: 'id' },
  presets: { NAME: 'name', ID: 'id' },
  namespaces: { NAME: 'name', ID: 'id' },
  keys: { NAME: 'name', ACCESS: 'access', NAMESPACE: 'namespaceId', REVOKED: 'revokedAt', ID: 'id' },
  changes: { TIME: 'time', ACTION: 'action', OUTCOME: 'outcome', TARGET: 'target', ACTOR: 'actor' },
} as const;

export type Readable = keyof typeof READABLE;

export const DELETABLE = ['agents', 'policies', 'configurations', 'secrets', 'presets', 'namespaces', 'keys'] as const;
