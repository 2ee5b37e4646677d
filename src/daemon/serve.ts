import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, lstatSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { writePrivately } from '../process/files.ts';
import { installedAt } from '../process/installation.ts';
import { type Lock, takeLock } from '../process/lock.ts';
import { startAuditUpkeep } from './audit-upkeep.ts';
import { DaemonClient } from './client.ts';
import { cardFile, type DaemonCard } from './control.ts';
import { Daemon } from './daemon.ts';
import { sweepDisk, sweepMemory } from './housekeeping.ts';
import { logFault } from './own-fault.ts';
import { type DaemonPlace, preparePlace } from './place.ts';
import { serveRelay } from './relay-server.ts';
import { serveSocket } from './socket-server.ts';
import { trimMemory } from './trim-memory.ts';
import { warmUp } from './warm-up.ts';

const HOUSEKEEPING_MS = 1000;
/** A daemon that serves only a few calls would not earn its warm-up back. */
const WARM_UP_AFTER_CALLS = 30;
/** How long a stopping daemon waits for the calls under way. */
const DRAIN_MS = 3000;

export interface ServeOptions {
  /** An `on_demand` daemon with no launch exits after this long without a call. */
  readonly idleMs: number;
  onReady(): void;
}

/** Runs the daemon of a state folder until it is stopped. Throws a Refusal if it cannot start. */
export async function serve(place: DaemonPlace, options: ServeOptions): Promise<void> {
  process.umask(0o077);
  preparePlace(place);
  const { stateDir, endpoint, startup } = place;
  const lock = lockFolder(stateDir);
  await clearEndpoint(endpoint);
  sweepDisk(stateDir);

  // Only the housekeeping timer keeps the process alive, so that a start that fails from here on ends it.
  const relays = createServer({ noDelay: true }).unref();
  await once(relays.listen(0, '127.0.0.1'), 'listening');
  const stopping = new AbortController();
  const stop = () => stopping.abort();
  const daemon = new Daemon(place, { socket: endpoint, port: (relays.address() as AddressInfo).port }, stop);
  let relayed = 0;
  relays.on('connection', (socket) => {
    serveRelay(socket, daemon);
    if (++relayed === WARM_UP_AFTER_CALLS) warmUp(place).catch(logFault);
  });
  const finishUpkeep = await startAuditUpkeep(stateDir, process.env);

  const secret = () => randomBytes(16).toString('hex');
  const card: DaemonCard = {
    version: 1,
    pid: process.pid,
    endpoint,
    startup,
    installedAt: installedAt(),
    callerSecret: secret(),
    daemonSecret: secret(),
  };
  // A plugin's connection is never closed for being idle: its next call could cross the close and be lost.
  const sockets = createHttpServer({ keepAliveTimeout: 0 }, (request, response) =>
    serveSocket(request, response, { daemon, card, stop }),
  );
  sockets.on('upgrade', (_request, socket: Socket, greeting) => {
    socket.allowHalfOpen = false;
    socket.unshift(greeting);
    serveRelay(socket, daemon);
  });
  await once(sockets.unref().listen(endpoint), 'listening');
  writePrivately(cardFile(stateDir), JSON.stringify(card));

  // Someone may remove the state folder, and another daemon then serve a new one at the same path.
  const holdsCard = () => DaemonClient.of(stateDir)?.card.pid === process.pid;
  const hasLaunches = () => [...daemon.doors.values()].some(({ door }) => door.launch);
  const isUnneeded = () =>
    installedAt() !== card.installedAt || (!hasLaunches() && Date.now() - daemon.lastUsedAt > options.idleMs);
  const housekeeping = setInterval(() => {
    if (!holdsCard() || !existsSync(endpoint) || (startup === 'on_demand' && isUnneeded())) stop();
    else Promise.all([sweepMemory(daemon, stateDir), trimMemory(daemon.lastUsedAt)]).catch(logFault);
  }, HOUSEKEEPING_MS);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
  // Node's own report would quote the error's message.
  process.on('uncaughtException', (failure) => {
    logFault(failure);
    process.exit(1);
  });
  options.onReady();

  await once(stopping.signal, 'abort');
  relays.close();
  if (holdsCard()) {
    sockets.close();
    rmSync(cardFile(stateDir));
  }
  await Promise.race([daemon.close(), once(AbortSignal.timeout(DRAIN_MS), 'abort')]);
  clearInterval(housekeeping);
  lock.close();
  await finishUpkeep();
}

function lockFolder(stateDir: string): Lock {
  const file = join(stateDir, 'daemon.lock');
  try {
    const lock = takeLock(file, 100);
    if (lock) return lock;
  } catch {
    const remedy = 'Remove it, and check that its folder is writable.';
    throw new Refusal(error('lock_unusable', 'The daemon cannot use its lock file.', { file, remedy }));
  }
  const remedy = 'Run `reins daemon stop`. If that finds none, end the process that has its daemon.lock open.';
  throw new Refusal(
    error('daemon_running', 'Another daemon already serves this state folder.', { file: stateDir, remedy }),
  );
}

/** Removes the socket that a killed daemon left, and nothing else. */
async function clearEndpoint(endpoint: string): Promise<void> {
  const stats = lstatSync(endpoint, { throwIfNoEntry: false });
  if (!stats) return;
  const probe = connect(endpoint);
  const inUse = await once(probe, 'connect').then(
    () => true,
    () => !stats.isSocket(),
  );
  probe.destroy();
  if (inUse) {
    const remedy = 'Give daemon.endpoint another path.';
    throw new Refusal(
      error('endpoint_in_use', "Something else is at the daemon's endpoint.", { file: endpoint, remedy }),
    );
  }
  rmSync(endpoint);
}
