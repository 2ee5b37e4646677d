// A real Docker Engine, with a socket and a network of its own.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { vi } from 'vitest';
import { writeFiles } from '../../support/scratch.ts';
import { EngineSpace } from './engine-space.ts';
import { type ImageKind, loadImages } from './images.ts';

const UNUSED_PLUGINS = ['grpc.v1.cri', 'internal.v1.opt', 'snapshotter.v1.aufs'];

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
      ...{ iptables: false, ip6tables: false, 'ip-forward': false, 'ip-masq': false, bridge: 'none' },
      ...{ 'cgroup-parent': cgroup, 'exec-opts': ['native.cgroupdriver=cgroupfs'] },
    };
    const containerd = [
      'version = 2',
      `root = ${JSON.stringify(join(folder, 'containerd'))}`,
      `disabled_plugins = ${JSON.stringify(UNUSED_PLUGINS.map((name) => `io.containerd.${name}`))}`,
      `grpc.address = "${settings.containerd}"`,
    ];
    writeFiles(folder, { 'daemon.json': JSON.stringify(settings), 'containerd.toml': containerd.join('\n') });
    engine.space.start('containerd', ['containerd', '--config', 'containerd.toml']);
    await vi.waitFor(() => engine.space.run(['test', '-S', settings.containerd]), { timeout: 60_000 });
    await engine.start();
    return engine;
  }

  async start(): Promise<void> {
    this.#daemon = this.space.start('dockerd', ['dockerd', '--config-file', 'daemon.json']);
    await vi
      .waitFor(() => this.docker('version'), { timeout: 60_000, interval: 100 })
      .catch(() => Promise.reject(new Error(`The Engine did not start: ${this.space.log('dockerd')}`)));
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

  load(...kinds: ImageKind[]): Promise<void> {
    return loadImages(kinds, ['docker', '--host', this.host, 'load', '--quiet']);
  }
}
