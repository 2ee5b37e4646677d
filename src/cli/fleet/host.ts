// What the SSH Compute runs on a host. It ends with its input, even in a call: each is safe to make again.
import type { RuntimeDriver } from '../../fleet/compute/driver.ts';
import { openHost } from '../../fleet/compute/ssh/host/index.ts';
import { unitsFor } from '../../fleet/compute/ssh/host/units.ts';
import { Peer } from '../../fleet/compute/ssh/peer.ts';
import { DRIVER_CALLS, type HostSettings, type PlaneCalls, PROTOCOL } from '../../fleet/compute/ssh/protocol.ts';

export async function host(options: { unitsFor?: string }): Promise<number> {
  const peer = options.unitsFor ? new Peer(process.stdin, process.stdout, unitsFor(options.unitsFor)) : serveDriver();
  await peer.closed;
  process.exit();
}

function serveDriver(): Peer<PlaneCalls> {
  let driver: RuntimeDriver;
  async function open(settings: HostSettings): Promise<void> {
    driver = await openHost(settings);
    void driver.watch((id) => plane.call('changed', id), new AbortController().signal);
  }
  const calls = DRIVER_CALLS.map((name) => [name, (...args: unknown[]) => Reflect.apply(driver[name], driver, args)]);
  const plane = new Peer<PlaneCalls>(process.stdin, process.stdout, { ...Object.fromEntries(calls), open });
  plane.call('hello', PROTOCOL).catch(() => {});
  return plane;
}
