// What the daemon does with its audit between calls. A fault here is logged, and never stops enforcement.
import { hasStore } from '../audit/database.ts';
import { Retention } from '../audit/retention.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { settingsFromEnvironment } from '../telemetry/environment.ts';
import { openTelemetry } from '../telemetry/telemetry.ts';
import { DecisionExport } from './export-decisions.ts';
import { logFault } from './own-fault.ts';

const FIRST_PRUNE_MS = 1000;
const PRUNE_MS = 60 * 60_000;
const EXPORT_MS = 1000;

/** Starts retention and, if the variables ask for it, export. Gives a function that sends what is left. */
export async function startAuditUpkeep(stateDir: string, env: NodeJS.ProcessEnv): Promise<() => Promise<void>> {
  const pruneAfter = (delayMs: number) =>
    setTimeout(() => {
      prune(stateDir)
        .catch(logAs('Retention'))
        .then(() => pruneAfter(PRUNE_MS));
    }, delayMs).unref();
  pruneAfter(FIRST_PRUNE_MS);
  const finish = await startExport(stateDir, env).catch(logAs('Telemetry is off'));
  return async () => finish?.();
}

async function prune(stateDir: string): Promise<void> {
  // Opening a store that was moved would make a new one, and spoil the journal of the old.
  if (!hasStore(stateDir)) return;
  const retention = new Retention(stateDir);
  await retention.prune().finally(() => retention.close());
}

async function startExport(stateDir: string, env: NodeJS.ProcessEnv) {
  const settings = settingsFromEnvironment(env);
  if (!settings) return undefined;
  const telemetry = await openTelemetry(settings);
  const decisions = new DecisionExport(stateDir, telemetry);
  const catchUp = () => decisions.catchUp().catch(logAs('Telemetry'));
  const timer = setInterval(catchUp, EXPORT_MS).unref();
  return async () => {
    clearInterval(timer);
    await catchUp();
    if (!(await telemetry.close())) log('Telemetry', 'The collector did not take all of it.');
  };
}

const log = (topic: string, message: string) => console.error(`${new Date().toISOString()} ${topic}: ${message}`);

const logAs = (topic: string) => (failure: unknown) =>
  failure instanceof Refusal ? log(topic, failure.message) : logFault(failure);
