// The settings of each kind of container.
import type { Environment } from '../../../engine/call.ts';
import { CONTAINER, type Role } from '../../runtime/launch.ts';
import { labelsOf, nameOf, type Owner } from './names.ts';
import type { DockerSettings } from './settings.ts';

export interface Wanted {
  readonly owner: Owner & { readonly role: Role; readonly use: 'serve' | 'try' | 'ask' };
  readonly env?: Environment;
  /** With none it has only loopback. */
  readonly network?: string;
}

/** Prints how the part stands, and succeeds if it is ready. It runs often, so it starts no Node. */
export const PROBE = [
  'bash',
  '-c',
  `exec 3<>/dev/tcp/127.0.0.1/${CONTAINER.statusPort} && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 || exit 1
read -r -t 15 -d '' reply <&3; printf %s "\${reply##*$'\\n'}"; [[ $reply == 'HTTP/1.1 200'* ]]`,
];

const SECOND_NS = 1e9;
const USUAL_PROCESSES = 4096;
const WRITABLE = 'rw,exec,nosuid,nodev,size=1g';

/** Under this name the gateway reaches it, whichever revision runs. */
export const harnessHost = (agent: string) => nameOf({ agent, role: 'harness' });

export function containerSpec({ owner, env = {}, network }: Wanted, { image, limits = {} }: DockerSettings) {
  const { Config, HostConfig } = BY_USE[owner.use](owner);
  const memory = limits.memoryMiB && limits.memoryMiB * 1024 * 1024;
  const Aliases = owner.use === 'serve' && owner.role === 'harness' ? [harnessHost(owner.agent ?? '')] : [];
  return {
    Image: image,
    User: `${CONTAINER.uid}:${CONTAINER.uid}`,
    // OpenClaw ties some of its state to the host name, so that outlives a revision.
    Hostname: nameOf({ agent: owner.agent, role: owner.role }),
    Env: Object.entries({ ...env, HOME: CONTAINER.home }).map((pair) => pair.join('=')),
    Labels: labelsOf(owner),
    Healthcheck: { Test: ['NONE'] },
    ...Config,
    NetworkingConfig: network && { EndpointsConfig: { [network]: { Aliases } } },
    HostConfig: {
      NetworkMode: network ?? 'none',
      ReadonlyRootfs: true,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Tmpfs: { '/tmp': `${WRITABLE},mode=1777` },
      LogConfig: { Type: 'json-file', Config: { 'max-size': '8m', 'max-file': '2' } },
      PidsLimit: limits.processes ?? USUAL_PROCESSES,
      Memory: memory,
      MemorySwap: memory,
      NanoCpus: limits.cpus && Math.round(limits.cpus * SECOND_NS),
      ...HostConfig,
    },
  };
}

/** The Engine makes it at its first use. */
function home({ namespace, agent, role }: Owner) {
  const owner = { namespace, agent, role, use: 'home' } as const;
  return { Type: 'volume', Source: nameOf(owner), Target: CONTAINER.home, VolumeOptions: { Labels: labelsOf(owner) } };
}

/** It goes with its container. Its files are root's, so the Agent cannot change them. */
function bundle({ namespace, agent }: Owner) {
  const Labels = labelsOf({ namespace, agent, use: 'bundle' });
  return { Type: 'volume', Target: CONTAINER.bundle, VolumeOptions: { Labels, NoCopy: true } };
}

const BY_USE: Record<Wanted['owner']['use'], (owner: Owner) => { Config: object; HostConfig: object }> = {
  serve(owner) {
    const published = owner.role === 'gateway' ? [`${CONTAINER.ports.gateway}/tcp`] : [];
    const each = (value: object) => Object.fromEntries(published.map((port) => [port, value]));
    const times = { Interval: 10 * SECOND_NS, Timeout: 20 * SECOND_NS, StartPeriod: 60 * SECOND_NS };
    return {
      Config: {
        Cmd: CONTAINER.keep,
        ExposedPorts: each({}),
        // Longer than the keeper gives a part to end.
        StopTimeout: 20,
        Healthcheck: { Test: ['CMD', ...PROBE], Retries: 2, ...times },
      },
      HostConfig: {
        Mounts: [home(owner), bundle(owner)],
        PortBindings: each([{ HostIp: '127.0.0.1', HostPort: owner.port }]),
        RestartPolicy: { Name: 'unless-stopped' },
      },
    };
  },
  try: (owner) => ({
    Config: { Cmd: CONTAINER.try },
    HostConfig: {
      Mounts: [bundle(owner)],
      Tmpfs: { '/tmp': `${WRITABLE},mode=1777`, [CONTAINER.home]: `${WRITABLE},uid=${CONTAINER.uid}` },
    },
  }),
  ask: (owner) => ({
    Config: { Cmd: CONTAINER.inside, OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true },
    HostConfig: { Mounts: [home(owner)], LogConfig: { Type: 'none' }, AutoRemove: true },
  }),
};
