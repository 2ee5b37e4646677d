import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { stopDaemon } from '../../src/daemon/lifecycle.ts';
import { type Finished, PLAIN_PATH, REINS, reinsAtTerminal, run, start } from './command.ts';
import { scratchFolder, writeFiles } from './scratch.ts';

/** A row of `reins audit --json`. */
export interface Audited {
  readonly event: string;
  readonly verdict: string;
  readonly agent: string | null;
  readonly session: string | null;
  readonly call: string | null;
  readonly tool: string | null;
  readonly rule: string | null;
  readonly failure: string | null;
  readonly steps: readonly { id: string; status: string }[];
}

/** A fresh HOME, and beside it a git repository. Its daemon is stopped and all of it removed when the test ends. */
export class Workspace {
  readonly root = scratchFolder();
  readonly home: string;
  readonly project: string;
  readonly stateDir: string;
  readonly env: Record<string, string>;

  constructor(files: Record<string, string> = {}, { homeName = 'home', projectName = 'project' } = {}) {
    this.home = join(this.root, homeName);
    this.project = join(this.root, projectName);
    this.stateDir = join(this.home, '.local/state/reins');
    this.env = { HOME: this.home, PATH: PLAIN_PATH };
    mkdirSync(this.home);
    mkdirSync(this.project);
    this.git('init', '--quiet', '--initial-branch=main');
    this.write(files);
    onTestFinished(async () => void (await stopDaemon(this.stateDir)));
  }

  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: this.project, env: this.env, encoding: 'utf8' });
  }

  write(files: Record<string, string>): void {
    writeFiles(this.project, files);
  }

  path(name: string): string {
    return join(this.project, name);
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  reins(args: readonly string[], input?: string): Promise<Finished> {
    return run([...REINS, ...args], { cwd: this.project, env: this.env, input });
  }

  startReins(args: readonly string[], env: Record<string, string> = {}): ReturnType<typeof start> {
    const started = start([...REINS, ...args], { cwd: this.project, env: { ...this.env, ...env } });
    onTestFinished(async () => {
      started.child.kill();
      await started.done;
    });
    return started;
  }

  /** On a real terminal, as a person would. Both streams come back as stdout. */
  reinsAtTerminal(args: readonly string[], typed = ''): Promise<Finished> {
    return reinsAtTerminal(args, { cwd: this.project, env: this.env, input: typed });
  }

  async audit(...args: string[]): Promise<Audited[]> {
    return jsonLines((await this.reins(['audit', '--json', ...args])).stdout);
  }

  daemonPid(): number {
    const card = DaemonClient.of(this.stateDir)?.card;
    if (!card) throw new Error('No daemon has started.');
    return card.pid;
  }
}

export function jsonLines<Line>(text: string): Line[] {
  return text.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Line] : []));
}
