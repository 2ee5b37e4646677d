// A real Docker Engine, with a socket and a network of its own.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sent } from '../../fleet/support/api.ts';
import { writeFiles } from '../../support/scratch.ts';
import { EngineSpace } from './engine-space.ts';
import { type ImageKind, loadImages } from './images.ts';

/** The address of the Engine's machine, as containers see it. */
const MACHINE = '10.200.0.1';
const UNUSED_PLUGINS = ['grpc.v1.cri', 'internal.v1.opt', 'snapshotter.v1.aufs'];

/** Its firewall rules and forwarding hold only in the space's own network. */
const START = `ln -sf "$(command -v xtables-legacy-multi)" /run/iptables
PATH=/run:$PATH exec dockerd --config-file daemon.json`;

export class DockerEngine {
  readonly space: EngineSpace;
  readonly host: string;
  #daemon?: ChildProcess;

  private constructor(space: EngineSpace) {
    this.space = space;
    this.host = `unix://${join(space.folder, 'docker.sock')}`;
  }

  /** Closing its space ends it. */
  static async open(): Promise<DockerEngine> {
    const engine = new DockerEngine(await EngineSpace.open());
    const { folder, cgroup } = engine.space;
    const settings = {
      ...{ hosts: [engine.host], containerd: '/run/containerd.sock', pidfile: '/run/docker.pid' },
      ...{ 'data-root': join(folder, 'data'), 'deprecated-key-path': join(folder, 'key.json') },
      ...{ ip6tables: false, bridge: 'none' },
      ...{ 'cgroup-parent': cgroup, 'exec-opts': ['native.cgroupdriver=cgroupfs'] },
    };
    const containerd = [
      'version = 2',
      `root = ${JSON.stringify(join(folder, 'containerd'))}`,
      `disabled_plugins = ${JSON.stringify(UNUSED_PLUGINS.map((name) => `io.containerd.${name}`))}`,
      `grpc.address = "${settings.containerd}"`,
    ];
    writeFiles(folder, { 'daemon.json': JSON.stringify(settings), 'containerd.toml': containerd.join('\n') });
    await engine.space.run(['ip', 'address', 'add', `${MACHINE}/32`, 'dev', 'lo']);
    engine.space.start('containerd', ['containerd', '--config', 'containerd.toml']);
    await engine.#until('containerd', ['test', '-S', settings.containerd]);
    await engine.start();
    return engine;
  }

  async start(): Promise<void> {
    this.#daemon = this.space.start('dockerd', ['sh', '-c', START]);
    await this.#until('dockerd', ['docker', '--host', this.host, 'version']);
  }

  /** As at a shutdown, its containers end too. */
  async stop(): Promise<void> {
    const ended = this.#daemon && once(this.#daemon, 'exit');
    await this.space.run(['sh', '-c', 'kill "$(cat /run/docker.pid)"']);
    await ended;
  }

  docker(...args: string[]): Promise<string> {
    return this.space.run(['docker', '--host', this.host, ...args]);
  }

  /** The name of each container, volume and network but its own. */
  async inventory(): Promise<string[]> {
    const lists = await Promise.all([
      this.docker('ps', '--all', '--format={{.Names}}'),
      this.docker('volume', 'ls', '--quiet'),
      this.docker('network', 'ls', '--filter=type=custom', '--format={{.Name}}'),
    ]);
    return lists.join('').split('\n').filter(Boolean).sort();
  }

  /** Each container that has these labels, as the Engine describes it. */
  async inspect(...labels: string[]): Promise<Sent[]> {
    const ids = await this.docker('ps', '--all', '--quiet', ...labels.map((label) => `--filter=label=${label}`));
    return ids ? JSON.parse(await this.docker('inspect', ...ids.trim().split('\n'))) : [];
  }

  /** The URL at which this process reaches a port that the Engine has published. */
  async reach(endpoint: string): Promise<string> {
    const { hostname, port } = new URL(endpoint);
    return `http://127.0.0.1:${await this.space.reach(hostname, Number(port))}`;
  }

  /** The URL at which containers reach a server on this process's loopback. */
  async offer(url: string): Promise<string> {
    const { port } = new URL(url);
    await this.space.offer(Number(port));
    return `http://${MACHINE}:${port}`;
  }

  load(...kinds: ImageKind[]): Promise<void> {
    return loadImages(kinds, ['docker', '--host', this.host, 'load', '--quiet']);
  }

  async #until(server: string, check: readonly string[]): Promise<void> {
    for (const giveUpAt = Date.now() + 60_000; Date.now() < giveUpAt; await sleep(100)) {
      if ((await this.space.run(check).catch(() => undefined)) !== undefined) return;
    }
    throw new Error(`${server} did not start: ${this.space.log(server)}`);
  }
}
