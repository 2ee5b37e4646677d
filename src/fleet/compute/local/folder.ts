// One Agent's folder. The driver and the Agent's supervisor talk only through these files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';

export function agentFolder(root: string) {
  const home = join(root, 'home');
  return {
    root,
    home,
    workspace: join(home, '.openclaw/workspace'),
    workspaceMarker: join(root, 'workspace-written'),
    daemonState: join(home, '.local/state/reins'),
    bin: join(root, 'bin'),
    port: join(root, 'port'),
    gatewayToken: join(root, 'gateway.key'),
    log: join(root, 'gateway.log'),
    /** The id of the revision that should run. A supervisor ends once this is not its own. */
    current: join(root, 'current'),
    lock: join(root, 'supervisor.lock'),
    record: join(root, 'supervisor.json'),
    revisions: join(root, 'revisions'),
    policyOf: (revisionId: string) => join(root, 'revisions', revisionId, 'aw.yaml'),
    configOf: (revisionId: string) => join(root, 'revisions', revisionId, 'openclaw.json'),
  };
}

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

/** Runs `statement` on the lock file. Nothing, if a supervisor holds it. The system frees it however that one ends. */
function tryLock(folder: AgentFolder, statement: string): Database.Database | undefined {
  const lock = new Database(folder.lock);
  try {
    return lock.exec(statement) ?? lock;
  } catch (failure) {
    lock.close();
    if ((failure as NodeJS.ErrnoException).code === 'SQLITE_BUSY') return undefined;
    throw failure;
  }
}

export const takeLock = (folder: AgentFolder): { close(): void } | undefined =>
  tryLock(folder, 'PRAGMA busy_timeout = 1000; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');

export function isSupervised(folder: AgentFolder): boolean {
  if (textOf(folder.port) === undefined) return false;
  const lock = tryLock(folder, 'SELECT 1 FROM sqlite_master');
  lock?.close();
  return !lock;
}

/** That of the supervisor which runs now. */
export function supervisorOf(folder: AgentFolder): SupervisorRecord | undefined {
  const record = isSupervised(folder) ? textOf(folder.record) : undefined;
  return record ? JSON.parse(record) : undefined;
}
