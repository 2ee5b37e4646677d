import { HOOK_EVENTS, type HookEvents } from '../command-hooks.ts';
import type { Message } from '../host.ts';

const INLINE_HOOK = 'PreSkillShellCommand';

export const CLAUDE_HOOKS: HookEvents = new Map([...HOOK_EVENTS, [INLINE_HOOK, 'tool.before']]);

export const INLINE_REWRITTEN =
  "The policy rewrote a skill's inline command, which Claude Code cannot apply, so it did not run.";

/** Whether it is about a command in the text of a skill, which can be stopped but not changed. */
export const isInlineCommand = ({ call }: Message) => call?.native.hook_event_name === INLINE_HOOK;
