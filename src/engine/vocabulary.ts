export const EVENT_NAMES = [
  'session.start',
  'input.submit',
  'tool.before',
  'tool.after',
  'permission.request',
  'compact.before',
  'compact.after',
  'subagent.start',
  'subagent.stop',
  'turn.stop',
  'session.end',
  'model.before_request',
  'runtime.observed',
  'runtime.exited',
  'security.violation',
  'coverage.changed',
] as const;
export type EventName = (typeof EVENT_NAMES)[number];

/** `ask` is reserved: a provider may describe it and a disabled step may keep it, but it is never admitted. */
export const EFFECT_NAMES = ['observe', 'block', 'replace_input', 'replace_result', 'ask'] as const;
export type EffectName = (typeof EFFECT_NAMES)[number];

export const FAILURE_ACTIONS = ['report', 'block', 'withhold_result'] as const;
export type FailureAction = (typeof FAILURE_ACTIONS)[number];

/** The adapters that the AW specification names. A provider written for it alone may accept no others. */
export const SPEC_ADAPTERS = ['qwenpaw', 'qoder', 'openclaw', 'hermes'] as const;
export const ADAPTERS = [...SPEC_ADAPTERS, 'claude', 'codex', 'gemini', 'qwen', 'opencode', 'reins'] as const;
export type Adapter = (typeof ADAPTERS)[number];

export const PORTABLE_TOOLS = ['bash', 'file_read', 'file_write'] as const;
export type PortableTool = (typeof PORTABLE_TOOLS)[number];
