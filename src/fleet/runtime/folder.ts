// The files of one part of an Agent. Its supervisor and those who ask about it talk only through these.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, takeLock } from '../../process/lock.ts';

export function agentFolder(root: string, home = join(root, 'home')) {
  return {
    root,
    home,
    workspace: join(home, '.openclaw/workspace'),
    workspaceMarker: join(root, 'workspace-written'),
    daemonState: join(home, '.local/state/reins'),
    bin: join(root, 'bin'),
    port: join(root, 'port'),
    log: join(root, 'gateway.log'),
    /** The id of the revision that should run. A supervisor ends once this is not its own. */
    current: join(root, 'current'),
    lock: join(root, 'supervisor.lock'),
    record: join(root, 'supervisor.json'),
    revisions: join(root, 'revisions'),
    launchOf: (revisionId: string) => join(root, 'revisions', revisionId, 'launch.json'),
    /** Only where a service manager must start it unaided. By its ending the guard knows it for a key file. */
    environmentOf: (revisionId: string) => join(root, 'revisions', revisionId, 'environment.key'),
    policyOf: (revisionId: string) => join(root, 'revisions', revisionId, 'aw.yaml'),
    configOf: (revisionId: string) => join(root, 'revisions', revisionId, 'openclaw.json'),
  };
}

/** In a container all of it lies in HOME, where the guard keeps the agent from changing Reins's state. */
export const containerFolder = (home: string) => agentFolder(join(home, '.local/state/reins/agent'), home);

export type AgentFolder = ReturnType<typeof agentFolder>;

export interface SupervisorRecord {
  readonly version: 1;
  readonly pid: number;
  readonly revisionId: string;
  readonly launcherPid?: number;
  readonly exits: number;
}

export function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw failure;
  }
}

export const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** Nothing, if a supervisor holds it. One who only asks whether that is so holds it for a moment. */
export const lockFolder = (folder: AgentFolder) => takeLock(folder.lock, 1000);

export const isSupervised = (folder: AgentFolder) => isLocked(folder.lock);

/** That of the supervisor which runs now. */
export function supervisorOf(folder: AgentFolder): SupervisorRecord | undefined {
  const record = isSupervised(folder) ? textOf(folder.record) : undefined;
  return record ? JSON.parse(record) : undefined;
}
