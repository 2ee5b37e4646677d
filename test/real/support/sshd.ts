// A host with Debian's sshd, and its systemd and logind, in namespaces and a root folder of the test's own.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { textOf } from '../../../src/fleet/runtime/folder.ts';
import { packageFile } from '../../../src/process/installation.ts';
import { writeFiles } from '../../support/scratch.ts';
import { debian, debianEnvironment, EngineSpace } from './engine-space.ts';
import { pinned } from './programs.ts';

/** With all that a shell or a unit file would act on. */
const INSTALLATION = `/opt/it's "réins" 100%h $HOME \${x};`;
export const REMOTE = {
  reins: ['/opt/node/bin/node', `${INSTALLATION}/dist/lib/reins.js`],
  standIn: ['node', '/opt/gateway.mjs'],
  openclaw: ['/opt/node24/bin/node', '/opt/programs/node_modules/openclaw/openclaw.mjs'],
};
export const MODEL_KEY = 'c4n4ry-0f-the-h0st';

const ACCOUNTS = {
  root: { id: 0, home: '/root' },
  reins: { id: 900, home: '/home/reins' },
  deploy: { id: 1001, home: '/home/dé ploy' },
  guest: { id: 1002, home: '/home/guest' },
  sshd: { id: 101, home: '/home/sshd' },
  messagebus: { id: 102, home: '/home/messagebus' },
};
type Account = keyof typeof ACCOUNTS;

const SSHD = '/usr/sbin/sshd -D -E /var/log/sshd';
const INITS = {
  systemd: '/lib/systemd/systemd --unit=multi-user.target --log-target=kmsg',
  none: `tini-static -- ${SSHD}`,
};
const PAM = ['auth', 'account', 'session'].map((step) => `${step} required pam_permit.so\n`).join('');
const lines = (each: (name: string, account: (typeof ACCOUNTS)[Account]) => string) =>
  Object.entries(ACCOUNTS)
    .map(([name, account]) => `${each(name, account)}\n`)
    .join('');

const FILES = {
  'etc/passwd': lines((name, { id, home }) => `${name}:*:${id}:${id}::${home}:/bin/bash`),
  'etc/group': lines((name, { id }) => `${name}:*:${id}:`),
  'etc/hosts': '127.0.0.1 localhost reins-test\n',
  'etc/machine-id': `${'1'.repeat(32)}\n`,
  'etc/os-release': 'ID=debian\n',
  'etc/banner': 'Permission denied (to strangers). Host key verification failed is what they will see.\n',
  'etc/ssh/sshd_config': 'HostKey /etc/ssh/key\nAuthorizedKeysFile /etc/ssh/keys\nUsePAM yes\nBanner /etc/banner\n',
  'etc/pam.d/other': `${PAM.replace('auth required pam_permit', 'auth required pam_deny')}`,
  'etc/pam.d/sshd': `${PAM}session optional pam_systemd.so\n`,
  'etc/pam.d/systemd-user': `${PAM}session optional pam_systemd.so\n`,
  // The strictest that a host can be: nothing outlives its session.
  'etc/systemd/logind.conf': '[Login]\nKillUserProcesses=yes\nUserStopDelaySec=0\nNAutoVTs=0\nReserveVT=0\n',
  'etc/systemd/system/multi-user.target.d/test.conf': '[Unit]\nWants=sshd.service\n',
  'etc/systemd/system/dbus.socket': '[Socket]\nListenStream=/run/dbus/system_bus_socket\n',
  'etc/systemd/system/dbus.service':
    '[Unit]\nRequires=dbus.socket\n[Service]\nType=notify\nExecStart=/usr/bin/dbus-daemon --system --address=systemd: --nofork --nopidfile --systemd-activation\n',
  'etc/systemd/system/systemd-logind.service':
    '[Unit]\nRequires=dbus.service\nAfter=dbus.service\n[Service]\nType=notify\nExecStart=/lib/systemd/systemd-logind\nStateDirectory=systemd/linger\n',
  'etc/systemd/system/sshd.service': `[Unit]\nRequires=systemd-logind.service\nAfter=systemd-logind.service\n[Service]\nExecStart=${SSHD}\n`,
  'var/log/sshd': '',
};
/** It talks, leaves a line unfinished, and reads whatever is waiting on its input. */
const BASHRC = `echo 'Welcome! {"id":1}'; echo 'Mind the gap.' >&2; read -r -t 0.05 _; printf 'No line break'\n`;

export class SshHost {
  readonly space: EngineSpace;
  readonly #root: string;
  #ended?: Promise<unknown>;
  #port = 0;

  private constructor(space: EngineSpace) {
    this.space = space;
    this.#root = join(space.folder, 'root');
    for (const name of ['key', 'id', 'stranger']) {
      const args = ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', join(space.folder, name)];
      execFileSync('ssh-keygen', args, { env: debianEnvironment() });
    }
    writeFiles(this.#root, { ...FILES, 'etc/ssh/key': this.#own('key'), 'etc/ssh/keys': this.#own('id.pub') });
    chmodSync(this.path('/etc/ssh/key'), 0o600);
    for (const account of Object.keys(ACCOUNTS) as Account[]) {
      this.write(account, '.bashrc', BASHRC);
      this.write(
        account,
        '.config/reins/agents.env',
        `\uFEFF# Ours\r\nANTHROPIC_API_KEY="${MODEL_KEY}"\r\nexport OPENAI_API_KEY=dummy\r\n`,
      );
    }
  }

  static async open(): Promise<SshHost> {
    const host = new SshHost(await EngineSpace.open());
    host.#port = await host.space.reach('127.0.0.1', 22);
    return host;
  }

  /** The aliases `root`, `deploy` and `guest` log in as those. What stands in `first` comes before all that. */
  config(first = ''): string {
    const known = { known: 'key.pub', wrong: 'stranger.pub' };
    const entries = Object.entries(known).map(([alias, file]) => `${alias} ${this.#own(file)}`);
    writeFiles(this.space.folder, { known_hosts: entries.join('') });
    return `${first}
Host root deploy guest
  HostKeyAlias known
${['deploy', 'guest'].map((name) => `Host ${name}\n  User ${name}`).join('\n')}
Host *
  HostName 127.0.0.1
  Port ${this.#port}
  User root
  KexAlgorithms curve25519-sha256
  IdentitiesOnly yes
  UserKnownHostsFile ${this.space.folder}/known_hosts
Host * !stranger
  IdentityFile ${this.space.folder}/id
Host stranger
  IdentityFile ${this.space.folder}/stranger
`;
  }

  async cutPower(): Promise<void> {
    if (this.#ended) await this.space.run(['kill', '-KILL', await this.#init()]);
    await this.#ended;
    this.#ended = undefined;
  }

  async boot(init: keyof typeof INITS): Promise<void> {
    await this.cutPower();
    const shown = [
      ...['dist', 'node_modules', 'package.json'].map((name) => [packageFile(name), `${INSTALLATION}/${name}`]),
      [packageFile('test/fleet/support/gateway.mjs'), '/opt/gateway.mjs'],
      [process.execPath, '/opt/node/bin/node'],
      [realpathSync(pinned('node24')), '/opt/node24'],
      [realpathSync(pinned('node_modules')), '/opt/programs/node_modules'],
    ];
    const script = packageFile('test/real/support/sshd-boot.sh');
    const args = [this.#root, realpathSync(debian('')), this.space.cgroup, INITS[init], ...shown.flat()];
    const listening = () => this.log.split('Server listening on 0.0.0.0').length;
    const before = listening();
    this.#ended = once(this.space.start('boot', ['sh', script, ...args]), 'exit');
    await vi.waitFor(
      () => {
        if (listening() === before)
          throw new Error(`The host did not boot: ${this.space.log('boot')}${textOf(this.path('/var/log/systemd'))}`);
      },
      { timeout: 60_000 },
    );
  }

  /** As its root, and not through sshd. */
  async run(...argv: string[]): Promise<string> {
    const inside = ['nsenter', `--target=${await this.#init()}`, '--mount', '--pid', '--root', '--wd'];
    return this.space.run([...inside, 'env', '-i', 'PATH=/usr/bin:/usr/sbin', ...argv]);
  }

  /** What sshd has logged. */
  get log(): string {
    return readFileSync(this.path('/var/log/sshd'), 'utf8');
  }

  async processes(): Promise<{ pid: string; user: string; args: string }[]> {
    const rows = (await this.run('ps', '-ww', '-eo', 'pid=,user=,args=')).matchAll(/^ *(\d+) +(\S+) +(.*)$/gm);
    return [...rows].map(([, pid = '', user = '', args = '']) => ({ pid, user, args }));
  }

  /** Where this process finds a path of the host's. */
  path(path: string): string {
    return join(this.#root, path);
  }

  /** Every path in the folders that can be written to and outlast a boot. */
  files(): string[] {
    return ['/etc', '/home', '/root', '/var'].flatMap((top) =>
      execFileSync('find', [`.${top}`, '-print0'], { cwd: this.#root, encoding: 'utf8', maxBuffer: 2 ** 26 })
        .split('\0')
        .map((name) => name.slice(1)),
    );
  }

  /** An owner-only file in the account's home. Gives where this process finds it. */
  write(account: Account, name: string, text: string): string {
    const { id, home } = ACCOUNTS[account];
    const parts = name.split('/');
    writeFiles(this.path(home), { [name]: text });
    for (let depth = 0; depth <= parts.length; depth++)
      chownSync(join(this.path(home), ...parts.slice(0, depth)), id, id);
    chmodSync(join(this.path(home), name), 0o600);
    return join(this.path(home), name);
  }

  /** The URL at which this process reaches an endpoint of the host's. */
  async reach(endpoint: string): Promise<string> {
    return `http://127.0.0.1:${await this.space.reach('127.0.0.1', Number(new URL(endpoint).port))}`;
  }

  #own(name: string): string {
    return readFileSync(join(this.space.folder, name), 'utf8');
  }

  async #init(): Promise<string> {
    return (await this.space.run(['ps', '-o', 'pid=', '--ppid', this.#own('root.pid').trim()])).trim();
  }
}
