// The far end of a connection: the local driver, in the home folder of the account that runs the Agents.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { userFolders } from '../../../../config/places.ts';
import { fileFailure, writePrivately } from '../../../../process/files.ts';
import { ComputeFailure } from '../../driver.ts';
import { LocalDriver } from '../../local/index.ts';
import { detached, type Supervision } from '../../local/supervision.ts';
import type { HostSettings } from '../protocol.ts';
import { become, unitsThroughChild } from './account.ts';
import { readCredentials } from './credentials.ts';
import { hasSystemd, type Units, unitsFor } from './units.ts';

export async function openHost({ openclaw, runAs = 'reins', systemd = true }: HostSettings): Promise<LocalDriver> {
  process.chdir('/');
  const isRoot = process.getuid?.() === 0;
  const units = hasSystemd() ? (isRoot ? unitsThroughChild(runAs) : unitsFor()) : undefined;
  if (isRoot) await become(runAs);
  // Not by the XDG variables: an Agent would be lost when a shell's start-up file changed them.
  const folders = userFolders({ HOME: homedir() });
  const folder = join(folders.state, 'host');
  try {
    return new LocalDriver(
      folder,
      { openclaw },
      { ...process.env, PATH: pathWithNode() },
      {
        supervision: units ? supervisionBy(units, systemd) : detached,
        credentials: (variable) => readCredentials(join(folders.config, 'agents.env'), variable),
        withoutOpenClaw: 'OpenClaw was not found on the host. Install it there, or set ssh.openclaw.',
      },
    );
  } catch (failure) {
    throw fileFailure(failure) ? new ComputeFailure('HOST_NOT_READY', `The host cannot write to ${folder}.`) : failure;
  }
}

/** A command over SSH has a short PATH, which lacks the folder of a version manager's Node and its packages. */
function pathWithNode(): string {
  const [own, folders] = [dirname(process.execPath), (process.env.PATH ?? '/usr/bin:/bin').split(':')];
  return (folders.includes(own) ? folders : [own, ...folders]).join(':');
}

/** A unit that was made before systemd became unwanted is still removed. */
function supervisionBy(units: Units, isWanted: boolean): Supervision {
  if (!isWanted) return { ...detached, remove: units.remove };
  return {
    ...units,
    async start(agentId, { folder, env }, revisionId) {
      writePrivately(folder.environmentOf(revisionId), JSON.stringify({ version: 1, env }));
      await units.start(agentId, folder.root);
      return () => false;
    },
  };
}
