// An Agent's systemd unit: the system's for root, and otherwise the user's own.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { writePrivately } from '../../../../process/files.ts';
import { ComputeFailure } from '../../driver.ts';
import { superviseArguments } from '../../local/supervision.ts';

const PATIENCE_MS = 60_000;
/** Lingering starts the user's manager, but does not wait for it. */
const MANAGER_START_MS = 10_000;
const OR_DO_WITHOUT = 'or set ssh.systemd to false.';

export interface Units {
  check(): Promise<void>;
  /** Starts the supervisor of the folder `root`, now and at every boot. */
  start(agentId: string, root: string): Promise<void>;
  remove(agentId: string): Promise<void>;
}

export const hasSystemd = () => existsSync('/run/systemd/system');

/** One word of a command line, in which systemd would otherwise read escapes, specifiers and variables. */
export function quoteForUnit(text: string): string {
  const hex = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${text.replace(/[%$]/g, '$&$&').replace(/["\\]|[^ -~\x80-\uffff]/g, hex)}"`;
}

/** It names no EnvironmentFile, which systemd would read as root from a folder of the Agent's user. */
function unitText(root: string, account: string | undefined): string {
  // systemd refuses a program whose own path holds a quote.
  const command = ['-c', 'exec "$@"', 'reins', process.execPath, ...superviseArguments(root)];
  return `[Unit]
Description=An Agent of Reins
${account ? 'Wants=network-online.target\nAfter=network-online.target remote-fs.target\n' : ''}StartLimitIntervalSec=0

[Service]
${account ? `User=${account}\n` : ''}ExecStart=/bin/sh ${command.map(quoteForUnit).join(' ')}
SyslogIdentifier=reins
Restart=on-failure
RestartSec=1
KillMode=mixed
OOMPolicy=continue

[Install]
WantedBy=${account ? 'multi-user' : 'default'}.target
`;
}

/** With `account`, the system's units, which run as it. */
export function unitsFor(account?: string): Units {
  const folder = account ? '/etc/systemd/system' : join(homedir(), '.config/systemd/user');
  const env = { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`, ...process.env };
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(program, ['--no-ask-password', ...args], { env, timeout: PATIENCE_MS });
  const systemctl = (...args: string[]) => run('systemctl', account ? '--system' : '--user', ...args);
  const succeeds = (work: Promise<unknown>) => work.then(Boolean, () => false);
  const nameOf = (agentId: string) => `reins-${agentId.replace(/[^\w-]/g, '_')}.service`;

  async function linger(): Promise<void> {
    const { username } = userInfo();
    if (existsSync(`/var/lib/systemd/linger/${username}`) || (await succeeds(run('loginctl', 'enable-linger')))) return;
    const remedy = `As root there, run \`loginctl enable-linger ${username}\`, ${OR_DO_WITHOUT}`;
    throw new ComputeFailure('LINGERING_OFF', `The Agent would end with the connection. ${remedy}`);
  }

  return {
    async check() {
      if (!account) await linger();
      const giveUpAt = Date.now() + MANAGER_START_MS;
      while (!(await succeeds(systemctl('show', '--property=Version')))) {
        if (Date.now() > giveUpAt) {
          throw new ComputeFailure(
            'SYSTEMD_UNAVAILABLE',
            `The host's systemd does not answer. Mend it, ${OR_DO_WITHOUT}`,
          );
        }
        await sleep(250);
      }
    },
    async start(agentId, root) {
      mkdirSync(folder, { recursive: true });
      writePrivately(join(folder, nameOf(agentId)), unitText(root, account), 0o644);
      await systemctl('enable', nameOf(agentId));
      // The last supervisor has let go of its lock, but systemd may not have seen it end.
      await systemctl('restart', nameOf(agentId));
    },
    async remove(agentId) {
      const name = nameOf(agentId);
      if (!existsSync(join(folder, name))) return;
      await systemctl('disable', '--now', '--no-reload', name);
      // It fails for a unit that is no longer loaded.
      await succeeds(systemctl('reset-failed', name));
      rmSync(join(folder, name), { force: true });
      await systemctl('daemon-reload');
    },
  };
}
