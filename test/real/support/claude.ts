import { claude } from '../../../src/hosts/claude/index.ts';
import type { Contract } from '../../support/contract.ts';
import { claudeProgram } from './programs.ts';

export const claudeAgent: Contract = {
  host: claude,
  argv: () => [claudeProgram()],
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop', 'session.end'],
};

/** Puts other tools in the place of those that the rehearsal allows. */
export const allowing = (tools: string) => (usual: readonly string[]) => [...usual.slice(0, -1), tools];
export const hookOf = (command: string, matcher = 'Bash') => [{ matcher, hooks: [{ type: 'command', command }] }];
export const answering = (fields: object) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } })}'`;
