// Lines in the forms that the real agents write. test/real/transcripts.test.ts holds the readers to the real thing.
import { randomUUID } from 'node:crypto';
import type { Summary } from '../../src/cli/replay/summary.ts';
import type { Workspace } from '../support/workspace.ts';

export const lines = (...records: readonly object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function claudeCall(cwd: string, name: string, input: object, rest: object = {}, id = 'toolu_1') {
  const message = { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] };
  const timestamp = '2027-01-02T10:00:00.000Z';
  return { type: 'assistant', uuid: randomUUID(), sessionId: 'session-1', cwd, timestamp, message, ...rest };
}

export const claudeShell = (cwd: string, command: string, rest?: object) => claudeCall(cwd, 'Bash', { command }, rest);

export async function replayed(space: Workspace, ...args: string[]): Promise<Summary> {
  const { status, stdout, stderr } = await space.reins(['replay', '--json', ...args]);
  if (status !== 0) throw new Error(stdout + stderr);
  return JSON.parse(stdout);
}

export const countsByRule = ({ rules }: Summary) => Object.fromEntries(rules.map(({ rule, count }) => [rule, count]));
