import { hash } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { userFolders } from '../config/places.ts';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import type { DaemonSettings } from '../engine/plan.ts';

/** A policy's daemon settings, with `auto` worked out. */
export interface DaemonPlace {
  readonly startup: DaemonSettings['startup'];
  readonly stateDir: string;
  /** The path of its Unix socket. */
  readonly endpoint: string;
  /** The policy names the endpoint, so a daemon that listens elsewhere will not do. */
  readonly endpointIsExplicit: boolean;
}

/** macOS has room for 104 bytes, the final NUL included. */
const LONGEST_SOCKET_PATH = 103;

/** The same for every process of this user, whatever its environment. */
export const TEMPORARY_FOLDER = `/tmp/reins-${process.getuid?.()}`;

const fitsSocket = (path: string) => Buffer.byteLength(path) <= LONGEST_SOCKET_PATH;

export function placeOf({ startup, endpoint, stateDir }: DaemonSettings, env: Environment): DaemonPlace {
  const folder = stateDir === 'auto' ? userFolders(env).state : resolve(stateDir);
  const endpointIsExplicit = endpoint !== 'auto';
  return {
    startup,
    stateDir: folder,
    endpoint: endpointIsExplicit ? resolve(endpoint) : socketFor(folder),
    endpointIsExplicit,
  };
}

function socketFor(stateDir: string): string {
  const beside = join(stateDir, 'daemon.sock');
  return fitsSocket(beside) ? beside : `${TEMPORARY_FOLDER}/${hash('sha256', stateDir).slice(0, 24)}.sock`;
}

/** Admission's check of the paths that a policy names. It creates nothing. */
export function checkDaemonSettings({ endpoint, stateDir }: DaemonSettings): Diagnostic[] {
  const fault = (field: string, code: string, message: string) => [
    error(code, message, { path: ['spec', 'daemon', field] }),
  ];
  const check = (field: string, value: string, folder: string) => {
    if (value === 'auto') return [];
    if (!isAbsolute(value)) return fault(field, 'path_not_absolute', 'It must be auto or an absolute path.');
    const flaw = flawOf(folder);
    return flaw ? fault(field, 'folder_not_private', `Its folder ${flaw}`) : [];
  };
  return [
    ...check('state_dir', stateDir, stateDir),
    ...check('endpoint', endpoint, dirname(endpoint)),
    ...(fitsSocket(endpoint)
      ? []
      : fault('endpoint', 'socket_path_too_long', `A socket's path can have at most ${LONGEST_SOCKET_PATH} bytes.`)),
  ];
}

/** Why a folder cannot hold secrets. One that does not exist yet can. */
export function flawOf(folder: string): string | undefined {
  try {
    const stats = statSync(folder);
    if (!stats.isDirectory()) return 'is not a folder.';
    if (stats.uid !== process.getuid?.()) return 'belongs to another user.';
    return stats.mode & 0o077 ? 'is open to other users. Run `chmod 700` on it.' : undefined;
  } catch (failure) {
    const { code } = failure as NodeJS.ErrnoException;
    return code === 'ENOENT' ? undefined : `cannot be examined (${code}).`;
  }
}

/** Makes the daemon's folders, and refuses any that another user could enter. */
export function preparePlace({ stateDir, endpoint }: DaemonPlace): void {
  for (const folder of new Set([stateDir, dirname(endpoint)])) {
    if (!flawOf(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const flaw = flawOf(folder);
    if (flaw)
      throw new Refusal(
        error('folder_not_private', `Reins keeps its state here, and this path ${flaw}`, { file: folder }),
      );
  }
}
