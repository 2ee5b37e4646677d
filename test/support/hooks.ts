import { expect } from 'vitest';
import { run } from './command.ts';
import type { Workspace } from './workspace.ts';

/** Claude Code's side of a hook command. The calls that it sends are only ever data. */
export class Hook {
  readonly command: string;
  readonly #space: Workspace;

  static async print(space: Workspace, ...args: string[]): Promise<Hook> {
    const printed = await space.reins(['hook', 'claude', '--print', ...args]);
    expect(printed.status, printed.stderr).toBe(0);
    return new Hook(space, printed.stdout.trim());
  }

  constructor(space: Workspace, command: string) {
    this.#space = space;
    this.command = command;
  }

  raw(input: string, env: Record<string, string> = {}) {
    return run(['/bin/sh', '-c', this.command], { cwd: this.#space.root, env: { ...this.#space.env, ...env }, input });
  }

  payload(command: string, fields: object = {}): string {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } };
    return JSON.stringify({ session_id: 'one', cwd: this.#space.project, ...call, ...fields });
  }

  /** Why the command is denied, or `allowed`. */
  async before(command: string, fields?: object, env?: Record<string, string>): Promise<string> {
    const { status, stdout, stderr } = await this.raw(this.payload(command, fields), env);
    if (status === 2) return `exit 2: ${stderr}`;
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason ?? 'allowed';
  }

  /** What the model would get of a command's output. */
  async after(stdout: string, env?: Record<string, string>): Promise<string> {
    const answer = await this.raw(
      this.payload('true', { hook_event_name: 'PostToolUse', tool_response: { stdout, stderr: '' } }),
      env,
    );
    return JSON.parse(answer.stdout).hookSpecificOutput?.updatedToolOutput.stdout ?? stdout;
  }
}

export const DESTRUCTIVE = 'git reset --hard';
export const BY_THE_GUARD = /^Blocked by Reins, rule git\./;
