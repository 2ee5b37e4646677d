// Starting and stopping the daemon, from outside it.
import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { ENTRY_FILE, installedAt } from '../process/installation.ts';
import { telemetryVariables } from '../telemetry/environment.ts';
import { DaemonClient, DaemonUnreachable } from './client.ts';
import { type DaemonPlace, preparePlace } from './place.ts';

const START_MS = 15_000;
const STOP_MS = 5000;
/** Read once: a launcher that outlives an upgrade is still the old code. */
const OWN_INSTALL_TIME = installedAt();

export const DEFAULT_IDLE_MS = 10 * 60_000;

/** The running daemon of this place, at least as new as this code. An `on_demand` one is started or replaced as needed. */
export async function ensureDaemon(place: DaemonPlace, start?: { readonly idleMs: number }): Promise<DaemonClient> {
  preparePlace(place);
  let obstacle: Refusal | undefined;
  for (const giveUpAt = Date.now() + START_MS; ; ) {
    const running = await DaemonClient.find(place.stateDir);
    if (running && running.card.installedAt >= OWN_INSTALL_TIME) {
      if (!place.endpointIsExplicit || running.card.endpoint === place.endpoint) return running;
      throw refusal(
        'endpoint_differs',
        'The daemon of this state folder listens at another endpoint.',
        'Run `reins daemon stop`.',
      );
    }
    if (running && (running.card.startup === 'external' || place.startup === 'external') && !start) {
      throw refusal('daemon_outdated', 'The external daemon is from an earlier installation of Reins.', 'Restart it.');
    }
    // Only after a look, since on a busy machine a start that succeeds can itself take this long.
    if (Date.now() > giveUpAt) throw obstacle ?? didNotStart(place);
    if (running) await stopDaemon(place.stateDir);
    else if (place.startup === 'on_demand' || start)
      obstacle = await spawnDaemon(place, start?.idleMs ?? DEFAULT_IDLE_MS);
    else
      throw refusal(
        'daemon_not_running',
        'The policy says that the daemon is external, and it is not running.',
        'Run `reins daemon start`.',
      );
  }
}

const refusal = (code: string, message: string, remedy: string) => new Refusal(error(code, message, { remedy }));

const logFile = ({ stateDir }: DaemonPlace) => join(stateDir, 'daemon.log');

const didNotStart = (place: DaemonPlace) =>
  refusal(
    'daemon_not_started',
    'The Reins daemon did not start.',
    `Try again. If it fails again, see ${logFile(place)}.`,
  );

/** The daemon closes descriptor 3 once it serves, or writes there why it cannot. */
export const REPORT_DESCRIPTOR = 3;

/** Returns once a daemon serves the place, or with the Refusal of one that found another starting or stopping. */
async function spawnDaemon(place: DaemonPlace, idleMs: number): Promise<Refusal | undefined> {
  const log = openSync(logFile(place), 'a', 0o600);
  // It serves every launch, so it takes nothing from this one's directory or environment but where to export.
  const child = spawn(process.execPath, [ENTRY_FILE, 'daemon', 'serve', JSON.stringify({ place, idleMs })], {
    cwd: '/',
    env: { ...telemetryVariables(process.env), PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['ignore', log, log, 'pipe'],
  });
  closeSync(log);
  child.on('error', () => {}).unref();
  const report = await text(child.stdio[REPORT_DESCRIPTOR] as NodeJS.ReadableStream);
  if (!report) throw didNotStart(place);
  const faults: Diagnostic[] = JSON.parse(report);
  if (faults.some(({ code }) => code !== 'daemon_running')) throw new Refusal(...faults);
  return faults.length > 0 ? new Refusal(...faults) : undefined;
}

/** Stops the daemon, by force if it does not answer, and gives its pid. Undefined if there was none. */
export async function stopDaemon(stateDir: string): Promise<number | undefined> {
  const client = DaemonClient.of(stateDir);
  if (!client) return undefined;
  const { pid } = client.card;
  try {
    await client.call('stop', {});
  } catch (failure) {
    if (!(failure instanceof DaemonUnreachable)) throw failure;
    // Only a listener on the socket shows that the pid is still the daemon's.
    if (!failure.hung) return undefined;
    process.kill(pid, 'SIGKILL');
    return pid;
  }
  for (const giveUpAt = Date.now() + STOP_MS; DaemonClient.of(stateDir)?.card.pid === pid && Date.now() < giveUpAt; )
    await sleep(10);
  return pid;
}
