import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { quoteForShell } from '../../../src/process/quote.ts';
import type { Workspace } from '../../support/workspace.ts';

const SHELL_PROMPT = 'shell>';

/** An interactive bash in the workspace's project, on a tmux server of its own that ends with the test. */
export class Terminal {
  readonly #space: Workspace;
  readonly #env: Record<string, string>;

  constructor(space: Workspace, env: Readonly<Record<string, string>> = {}) {
    this.#space = space;
    this.#env = { ...space.env, ...env, LANG: 'C.UTF-8', TERM: 'xterm-256color', SHELL: '/bin/bash' };
    this.#tmux('new-session', '-d', '-x', '140', '-y', '50', `PS1='${SHELL_PROMPT} ' exec bash --norc --noprofile`);
    onTestFinished(() => void this.#tmux('kill-server'));
  }

  screen(): string {
    return this.#tmux('capture-pane', '-p', '-J');
  }

  async waitFor(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen()).toMatch(text);
  }

  type(text: string): void {
    this.#tmux('send-keys', '-l', text);
  }

  /** By tmux's names, such as `Enter` and `C-c`. */
  press(...keys: string[]): void {
    this.#tmux('send-keys', ...keys);
  }

  /** Has the shell run a command. */
  run(argv: readonly string[]): void {
    this.type(argv.map(quoteForShell).join(' '));
    this.press('Enter');
  }

  resize(columns: number, rows: number): void {
    this.#tmux('resize-window', '-x', String(columns), '-y', String(rows));
  }

  /** The command lines of the processes on this terminal, less the shell's own. */
  programs(): string[] {
    const listing = execFileSync('ps', ['-o', 'args=', '-t', this.#show('#{pane_tty}')], { encoding: 'utf8' });
    return listing
      .trim()
      .split('\n')
      .filter((line) => !line.startsWith('bash --norc'));
  }

  /** Waits until only the shell is left, checks that the terminal is as a shell needs it, and gives the last command's status. */
  async expectSaneShell(): Promise<number> {
    await expect.poll(() => this.programs()).toEqual([]);
    this.type(`echo "status=$? $(stty -a | grep -owE -- '-?(icanon|echo|isig)' | sort | xargs)."`);
    this.press('Enter');
    await this.waitFor(/status=\d+ echo icanon isig\./);
    expect(this.#show('#{alternate_on} #{cursor_flag} #{mouse_any_flag}')).toBe('0 1 0');
    return Number([...this.screen().matchAll(/status=(\d+)/g)].at(-1)?.[1]);
  }

  #show(format: string): string {
    return this.#tmux('display-message', '-p', format).trim();
  }

  #tmux(...args: string[]): string {
    const server = ['-f', '/dev/null', '-S', join(this.#space.root, 'tmux.sock')];
    return execFileSync('tmux', [...server, ...args], { cwd: this.#space.project, env: this.#env, encoding: 'utf8' });
  }
}
