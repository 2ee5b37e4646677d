// The system's ssh: how it is run, and what its ending means.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Variables } from '../../../config/places.ts';
import { writePrivately } from '../../../process/files.ts';
import { quoteForShell } from '../../../process/quote.ts';
import { ComputeFailure, ComputeOutage } from '../driver.ts';

/**
 * The first value that ssh reads is the one that holds. They stand in a file because a ProxyJump's own ssh is given
 * that, and not the command line. A shared connection could have been opened with laxer ones.
 */
const FIXED = `StrictHostKeyChecking yes
NoHostAuthenticationForLocalhost no
UpdateHostKeys no
BatchMode yes
ControlPath none
ForwardAgent no
ForwardX11 no
GSSAPIDelegateCredentials no
ClearAllForwardings yes
Tunnel no
PermitLocalCommand no
RemoteCommand none
RequestTTY no
LogLevel ERROR
ConnectTimeout 20
ServerAliveInterval 15
ServerAliveCountMax 3`;

/** ssh puts this name in a ProxyJump's shell command unquoted, so it is relative. */
const CONFIG = 'ssh_config';

interface ClientOptions {
  /** A private one. */
  readonly folder: string;
  readonly env: Variables;
  /** In the place of the user's and the system's. */
  readonly configFile?: string;
  readonly reins?: readonly string[];
}

export class SshClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    const { folder, env, configFile } = options;
    const files = configFile ? [configFile] : [join(env.HOME ?? homedir(), '.ssh/config'), '/etc/ssh/ssh_config'];
    const includes = files.map((file) => `Include "${file.replace(/[*?[\\]/g, '\\$&').replace(/["\\]/g, '\\$&')}"`);
    writePrivately(join(folder, CONFIG), `${[FIXED, ...includes].join('\n')}\n`);
    this.#options = options;
  }

  /** With no terminal, so that not even a ProxyCommand can ask anything. It ends when its input does. */
  start(host: string): ChildProcessWithoutNullStreams {
    const { folder, env, reins = ['reins'] } = this.#options;
    const command = [...reins, 'fleet', 'host'].map(quoteForShell).join(' ');
    return spawn('ssh', ['-F', CONFIG, '--', host, command], {
      cwd: folder,
      env: { ...env, SSH_ASKPASS_REQUIRE: 'never' },
      detached: true,
    });
  }
}

export const otherVersion = (host: string) =>
  new ComputeFailure('HOST_VERSION_MISMATCH', `The Reins on ${host} speaks another protocol. Install this one there.`);

const SSH_FAILED = 255;
const NOT_FOUND = [126, 127];
const WRONG_USAGE = 2;

/** Why an ssh ended before Reins had spoken. `complaint` is what it printed on stderr. */
export function failureToConnect(host: string, status: number | null, complaint: string): Error {
  const failure = (code: string, message: string) => new ComputeFailure(code, message);
  if (status === WRONG_USAGE) return otherVersion(host);
  if (status !== null && NOT_FOUND.includes(status)) {
    return failure('REINS_NOT_INSTALLED', `Reins was not found on ${host}. Install it there, or set ssh.reins.`);
  }
  if (status !== null && status !== SSH_FAILED) {
    return failure('HOST_NOT_READY', `Reins did not start on ${host}. The control plane's log says why.`);
  }
  const there = `${host}, or a host on the way to it,`;
  if (/IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(complaint)) {
    return failure('HOST_KEY_CHANGED', `${there} shows a key that known_hosts contradicts.`);
  }
  if (complaint.includes('Host key verification failed')) {
    return failure('HOST_KEY_UNKNOWN', `${there} is not in known_hosts. Connect once with ssh, and check its key.`);
  }
  if (/Permission denied \(|Too many authentication failures/.test(complaint)) {
    return failure('SSH_LOGIN_REFUSED', `${there} refused the login. It needs a key that works without a prompt.`);
  }
  if (/bad configuration option|Bad owner or permissions/i.test(complaint)) {
    return failure('SSH_CONFIG_INVALID', "ssh refuses its config file. The control plane's log says why.");
  }
  return new ComputeOutage(`${host} cannot be reached over SSH.`);
}
