import { spawn } from 'node:child_process';
import { ENTRY_FILE } from '../../../process/installation.ts';
import type { Place } from '../../runtime/place.ts';

/** What starts an Agent's supervisor. */
export interface Supervision {
  /** Throws a ComputeFailure if an Agent would not keep running. */
  check(): Promise<void>;
  /** No supervisor runs there. Gives a test of whether the new one has ended for good. */
  start(agentId: string, place: Place, revisionId: string): Promise<() => boolean>;
  /** Undoes `start`, once the supervisor has ended. */
  remove(agentId: string): Promise<void>;
}

export const superviseArguments = (root: string) => [ENTRY_FILE, 'fleet', 'supervise', root];

/** Secrets stay off the disk, so after a reboot only a control plane can start it again. */
export const detached: Supervision = {
  async check() {},
  async start(_agentId, { folder, env }, revisionId) {
    const options = { cwd: '/', env, detached: true, stdio: 'ignore' } as const;
    const supervisor = spawn(process.execPath, [...superviseArguments(folder.root), revisionId], options);
    supervisor.on('error', () => {}).unref();
    return () => supervisor.exitCode !== null || supervisor.signalCode !== null;
  },
  async remove() {},
};
