// What the local Compute settles of a gateway's settings, and how it tells that one is ready.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { DaemonClient, DaemonUnreachable } from '../../../daemon/client.ts';
import type { BindingStatus } from '../../../daemon/control.ts';
import { doorsIn, proofFile } from '../../../daemon/door.ts';
import { asObject, type JsonObject } from '../../../engine/json.ts';
import { ComputeFailure } from '../driver.ts';
import type { AgentFolder } from './folder.ts';

export const TOKEN_VARIABLE = 'OPENCLAW_GATEWAY_TOKEN';

/** Below the ports that the system hands out. OpenClaw derives others from a gateway's own, so they lie apart. */
const PORTS = { first: 20_000, step: 20, count: 600 };
const PROBE_MS = 3000;

/** A free port that no other Agent has. `claims` holds a file for each that is taken. */
export async function claimPort(claims: string, agentId: string): Promise<number> {
  mkdirSync(claims, { recursive: true, mode: 0o700 });
  const offset = randomInt(PORTS.count);
  for (let index = 0; index < PORTS.count; index++) {
    const port = PORTS.first + PORTS.step * ((offset + index) % PORTS.count);
    try {
      const probe = createServer().listen(port, '127.0.0.1');
      await once(probe, 'listening');
      await once(probe.close(), 'close');
      writeFileSync(join(claims, `${port}`), agentId, { flag: 'wx' });
      return port;
    } catch (failure) {
      if (!['EADDRINUSE', 'EEXIST'].includes((failure as NodeJS.ErrnoException).code ?? '')) throw failure;
    }
  }
  throw new ComputeFailure('NO_FREE_PORT', `The local Compute has room for ${PORTS.count} Agents.`);
}

/** Whether the Configuration leaves it to the Compute how callers sign in. */
export function needsToken(values: JsonObject): boolean {
  const { mode = 'token', token, password } = asObject(asObject(values.gateway).auth);
  return mode === 'token' && token === undefined && password === undefined;
}

export function gatewayConfig(values: JsonObject, port: number): JsonObject {
  const gateway = asObject(values.gateway);
  const auth = needsToken(values) ? { ...asObject(gateway.auth), mode: 'token' } : gateway.auth;
  return { ...values, gateway: { mode: 'local', bind: 'loopback', ...gateway, port, auth } };
}

export async function answersReady(endpoint: string): Promise<boolean> {
  const reply = await fetch(`${endpoint}/readyz`, { signal: AbortSignal.timeout(PROBE_MS) }).catch(() => undefined);
  await reply?.body?.cancel();
  return reply?.ok ?? false;
}

/** That of this launch. The daemon may still list one of a launch that was killed. */
export async function bindingOf(folder: AgentFolder, launcherPid?: number): Promise<BindingStatus | undefined> {
  const door = doorsIn(folder.daemonState).find(({ launch }) => launch && launch.launcherPid === launcherPid);
  try {
    const status = door && (await DaemonClient.of(folder.daemonState)?.call('status', {}));
    const binding = status?.bindings.find((each) => each.door === door?.id);
    // A daemon that was started again hears no hook until the next turn. It goes by the launch's proof, too.
    return door && binding && { ...binding, live: binding.live || existsSync(proofFile(door)) };
  } catch (failure) {
    if (failure instanceof DaemonUnreachable) return undefined;
    throw failure;
  }
}
