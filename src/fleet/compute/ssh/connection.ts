// One ssh to one host, with `reins fleet host` at its far end.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { killGroup, watchGroup } from '../../../process/groups.ts';
import { ComputeOutage } from '../driver.ts';
import { failureToConnect, otherVersion, type SshClient } from './client.ts';
import { Peer, PeerGone } from './peer.ts';
import { type HostCalls, type HostSettings, type PlaneCalls, PROTOCOL } from './protocol.ts';

/** For a login, and for a call. A host that takes longer is taken to hang. */
const PATIENCE_MS = { hello: 60_000, call: 180_000 };
const KEPT_COMPLAINT = 4096;

export interface Dialing extends Pick<PlaneCalls, 'changed'> {
  readonly client: SshClient;
  readonly settings: HostSettings;
  report(failure: unknown): void;
}

export interface Connection extends Pick<Peer<HostCalls>, 'call' | 'closed'> {
  close(): void;
}

/** Throws a ComputeFailure or a ComputeOutage, whose `cause` is what ssh and the host printed. */
export async function connect(host: string, dialing: Dialing, signal: AbortSignal): Promise<Connection> {
  const ssh = watchGroup(() => dialing.client.start(host));
  const exited = once(ssh, 'exit').catch(() => [null]);
  const close = () => {
    if (ssh.pid) killGroup(ssh.pid);
    ssh.stdout.destroy();
  };
  async function within<Result>(ms: number, awaited: Promise<Result>): Promise<Result> {
    const timer = setTimeout(close, ms);
    return awaited.finally(() => clearTimeout(timer));
  }
  let complaint = '';
  const complained = once(ssh.stderr.setEncoding('utf8'), 'close').catch(() => {});
  ssh.stderr.on('data', (text) => {
    complaint = (complaint + text).slice(-KEPT_COMPLAINT);
  });

  let greet: (protocol: number) => void;
  const greeting = new Promise<number>((resolve) => {
    greet = resolve;
  });
  const own: PlaneCalls = { hello: async (protocol) => greet(protocol), changed: dialing.changed };
  const peer = new Peer<HostCalls>(ssh.stdout, ssh.stdin, own);
  const call: Connection['call'] = (method, ...args) =>
    within<unknown>(PATIENCE_MS.call, peer.call(method, ...args)).catch((failure) => {
      throw failure instanceof PeerGone ? new ComputeOutage(`The connection to ${host} was lost.`) : failure;
    }) as ReturnType<HostCalls[typeof method]>;

  signal.addEventListener('abort', close);
  try {
    const protocol = await within(PATIENCE_MS.hello, Promise.race([greeting, exited.then(() => undefined)]));
    if (protocol === undefined) {
      // A ProxyCommand may hold the pipe for longer.
      await Promise.race([complained, sleep(1000)]);
      throw Object.assign(failureToConnect(host, ssh.exitCode, complaint), { cause: complaint.trim() });
    }
    if (protocol !== PROTOCOL) throw otherVersion(host);
    await call('open', dialing.settings);
    return { call, close, closed: peer.closed.then(close) };
  } catch (failure) {
    close();
    throw failure;
  } finally {
    signal.removeEventListener('abort', close);
  }
}
