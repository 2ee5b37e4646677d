import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { ComputeFailure } from '../driver.ts';

/** Below the ports that the system hands out. OpenClaw derives others from a gateway's own, so they lie apart. */
const PORTS = { first: 20_000, step: 20, count: 600 };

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
  throw new ComputeFailure('NO_FREE_PORT', `One machine has room for ${PORTS.count} Agents.`);
}
