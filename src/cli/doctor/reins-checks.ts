import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasStore } from '../../audit/database.ts';
import { AuditReader } from '../../audit/reader.ts';
import { DaemonClient } from '../../daemon/client.ts';
import { ensureDaemon } from '../../daemon/lifecycle.ts';
import { pausedUntil, pauseFileOf } from '../../daemon/pause.ts';
import { type DaemonPlace, preparePlace } from '../../daemon/place.ts';
import { formatTime } from '../audit-view.ts';
import { type ConfigOption, daemonPlace, environment, loadContext } from '../context.ts';
import { examine, type Finding, ok, problem } from './finding.ts';

/** What every agent depends on: the policy here, its daemon and its audit. */
export async function checkReins({ config }: ConfigOption): Promise<Finding[]> {
  const policy = await examine('policy', 'Correct the file; `reins validate` shows each fault in place.', async () => {
    const { file } = (await loadContext({ config, whenUntrusted: 'refuse' })).policy;
    return [ok('policy', file ?? 'The built-in default: guard, redaction and audit.')];
  });
  const end = pausedUntil(pauseFileOf(environment()));
  const pause = end
    ? [problem('pause', `Enforcement is paused until ${formatTime(end.getTime())}.`, 'Run `reins pause 0`.')]
    : [];
  const place = await daemonPlace({ config }).catch(() => undefined);
  if (!place) return [...policy, ...pause];
  return [
    ...policy,
    ...pause,
    ...(await examine('daemon', 'Make the state folder yours alone.', () => checkDaemon(place))),
    ...(await examine('audit', 'Move the store aside.', () => checkAudit(place))),
  ];
}

async function checkDaemon(place: DaemonPlace): Promise<Finding[]> {
  preparePlace(place);
  const flaw = writeFailure(place.stateDir);
  if (flaw) {
    const message = `${place.stateDir} cannot be written (${flaw}), so calls cannot be audited and are denied.`;
    return [problem('daemon', message, 'Make it writable, or make room on its disk.')];
  }
  if (place.startup === 'external' && !(await DaemonClient.find(place.stateDir))) {
    return [problem('daemon', 'It is external, and not running.', 'Run `reins daemon start`.')];
  }
  // Only a start shows that it can start.
  return [ok('daemon', `Running, as process ${(await ensureDaemon(place)).card.pid}.`)];
}

function writeFailure(folder: string): string | undefined {
  const file = join(folder, `doctor.${process.pid}.tmp`);
  try {
    writeFileSync(file, 'room');
    return undefined;
  } catch (failure) {
    return (failure as NodeJS.ErrnoException).code;
  } finally {
    if (existsSync(file)) rmSync(file);
  }
}

function checkAudit({ stateDir }: DaemonPlace): Finding[] {
  const rows = hasStore(stateDir) ? new AuditReader(stateDir).idBeforeNewest({}, 0) : 0;
  if (rows === 0) return [ok('audit', 'Nothing is recorded yet.')];
  return [ok('audit', `It opens, and has reached row ${rows}. \`reins audit verify\` checks the chain.`)];
}
