// Private namespaces for a container engine or a server: its own network, mounts, processes, host name and /run.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { run } from '../../support/command.ts';
import { pinned } from './programs.ts';

/** No engine can change a setting of the whole machine: those outside /proc/sys/net are read-only. */
const SET_UP = `set -e
ip link set lo up
hostname reins-test
mount -t tmpfs tmpfs /run
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
mount --make-rshared /
exec tini-static -- "$@"`;

const UNSHARE = ['--net', '--mount', '--pid', '--uts', '--fork', '--kill-child', '--mount-proc'];
const RELAY = fileURLToPath(new URL('engine-relay.mjs', import.meta.url));
const HALF_OPEN = { allowHalfOpen: true };

/** A file of Debian's unpacked programs, such as `usr/sbin/sshd`. */
export const debian = (path: string) => pinned(`debian/${path}`);

/** All the environment that Debian's programs need. */
export function debianEnvironment() {
  const libraries = `lib/${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`;
  return {
    PATH: `${debian('usr/bin')}:${debian('usr/sbin')}:/usr/sbin:/usr/bin:/sbin:/bin`,
    XTABLES_LIBDIR: join(debian(`usr/${libraries}`), 'xtables'),
    LD_LIBRARY_PATH: `${debian(libraries)}:${debian(`usr/${libraries}`)}`,
  };
}

/** It needs root. Whatever runs in it ends when it is closed, or when this process does. */
export class EngineSpace {
  /** For state and sockets. It has the same path inside, and goes with the space. */
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'reins-space-')));
  /** For an engine to put its containers under. It is relative, so they stay within the test's own limits. */
  readonly cgroup = basename(this.folder);
  readonly #env = { ...debianEnvironment(), HOME: this.folder };
  readonly #first = spawn('unshare', [...UNSHARE, 'sh', '-c', SET_UP, 'space', process.execPath, RELAY], {
    env: this.#env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  readonly #ended = once(this.#first, 'exit');
  readonly #servers: Server[] = [];
  #requests = 0;

  static async open(): Promise<EngineSpace> {
    const space = new EngineSpace();
    await space.#answerTo(0);
    return space;
  }

  /** The command line that runs `argv` inside, in the folder. */
  command(argv: readonly string[]): [string, ...string[]] {
    const { pid } = this.#first;
    const namespaces = ['--net', '--mount', '--uts', `--pid=/proc/${pid}/ns/pid_for_children`];
    return ['nsenter', `--target=${pid}`, ...namespaces, 'env', `--chdir=${this.folder}`, ...argv];
  }

  /** Gives what it printed, and throws if it failed. */
  async run(argv: readonly string[], input?: string): Promise<string> {
    const { status, stdout, stderr } = await run(this.command(argv), { cwd: this.folder, env: this.#env, input });
    if (status !== 0) throw new Error(`${argv[0]} failed: ${stderr}${stdout}`);
    return stdout;
  }

  /** Starts a server, whose output `log(name)` gives. The child ends when the server does, but passes on no signal. */
  start(name: string, argv: readonly string[]): ChildProcess {
    const [program, ...args] = this.command(argv);
    const log = openSync(join(this.folder, `${name}.log`), 'a');
    const child = spawn(program, args, { env: this.#env, stdio: ['ignore', log, log] });
    closeSync(log);
    return child;
  }

  log(name: string): string {
    return readFileSync(join(this.folder, `${name}.log`), 'utf8');
  }

  /** Gives a port on this process's loopback that leads to an address inside. */
  async reach(host: string, port: number): Promise<number> {
    const outer = createServer().listen(0, '127.0.0.1');
    await once(outer, 'listening');
    const address = outer.address() as AddressInfo;
    await this.#request({ host, port }, outer);
    outer.close();
    return address.port;
  }

  /** Makes a port of this process's loopback answer inside too, under the same number and on every address. */
  async offer(port: number): Promise<void> {
    const inner = await this.#request({ host: '0.0.0.0', port });
    this.#servers.push(inner);
    inner.on('connection', (socket) => {
      Object.assign(socket, HALF_OPEN);
      pipeline(socket, connect({ host: '127.0.0.1', port, ...HALF_OPEN }), socket, () => {});
    });
  }

  async close(): Promise<void> {
    for (const server of this.#servers) server.close();
    // The first process of a namespace is gone only once all the others are, and their mounts with them.
    if (this.#first.connected) this.#first.disconnect();
    await this.#ended;
    const call = promisify(execFile);
    const own = ['-path', `*/${this.cgroup}*`, '-type', 'd'];
    await call('find', ['/sys/fs/cgroup', '-ignore_readdir_race', '-depth', ...own, '-delete']);
    await call('rm', ['-rf', '--one-file-system', this.folder]);
  }

  #request(address: { host: string; port: number }, server?: Server): Promise<Server> {
    const id = ++this.#requests;
    this.#first.send({ id, ...address }, server);
    return this.#answerTo(id);
  }

  async #answerTo(id: number): Promise<Server> {
    for await (const [message, server] of on(this.#first, 'message', { close: ['exit'] })) {
      if (message.id === id) return server;
    }
    throw new Error("The engine's namespaces have ended. Making them needs root.");
  }
}
