// Where the login is root's, all but the handling of units is done as another account.
import { execFile, spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { userInfo } from 'node:os';
import { promisify } from 'node:util';
import { ENTRY_FILE } from '../../../../process/installation.ts';
import { ComputeFailure } from '../../driver.ts';
import { Peer } from '../peer.ts';
import type { Units } from './units.ts';

/** A child that stays root, and can only make units that run as `account`. It ends with this process. */
export function unitsThroughChild(account: string): Units {
  const args = [ENTRY_FILE, 'fleet', 'host', `--units-for=${account}`];
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const peer = new Peer<Units>(child.stdout, child.stdin, {});
  // The control plane then connects again, as root.
  void peer.closed.then(() => process.exit(1));
  return {
    check: () => peer.call('check'),
    start: (agentId, root) => peer.call('start', agentId, root),
    remove: (agentId) => peer.call('remove', agentId),
  };
}

/** Gives up root for good. */
export async function become(account: string): Promise<void> {
  const { stdout } = await promisify(execFile)('id', ['-g', '--', account]).catch(() => {
    const remedy = `Run \`useradd --system --create-home ${account}\` there, or set ssh.runAs.`;
    throw new ComputeFailure('ACCOUNT_MISSING', `The login is root's, and the Agents' account is missing. ${remedy}`);
  });
  const group = Number(stdout);
  // Node's types lack initgroups, and call the others optional for the sake of Windows.
  const posix = process as Required<NodeJS.Process> & { initgroups(user: string, group: number): void };
  posix.initgroups(account, group);
  posix.setgid(group);
  posix.setuid(account);
  process.env.HOME = userInfo().homedir;
  try {
    accessSync(process.execPath, constants.X_OK);
    accessSync(ENTRY_FILE, constants.R_OK);
  } catch {
    throw new ComputeFailure('REINS_NOT_INSTALLED', "The Agents' account cannot read the host's Node or Reins.");
  }
}
