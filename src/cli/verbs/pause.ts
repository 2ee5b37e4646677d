import { dirname } from 'node:path';
import { pauseFileOf, pauseUntil } from '../../daemon/pause.ts';
import { formatTime } from '../audit-view.ts';
import { daemonPlace, environment, type JsonOption } from '../context.ts';
import { recordDirectly } from '../direct-audit.ts';
import { requirePerson } from '../person.ts';

/** The way out on a bad day, so it depends on no daemon, store or policy. */
export async function pause(durationMs: number, { json }: JsonOption): Promise<number> {
  requirePerson('pause');
  const file = pauseFileOf(environment());
  const end = new Date(Date.now() + durationMs);
  const isSpare = pauseUntil(file, end) !== file && durationMs > 0;

  const here = await daemonPlace({}).catch(() => undefined);
  const entry = {
    event: 'reins.pause',
    verdict: durationMs ? 'paused' : 'allowed',
    rule: `until.${end.toISOString()}`,
  } as const;
  const stateDirs = [...new Set([dirname(file), here?.stateDir ?? dirname(file)])];
  const audited = (await Promise.all(stateDirs.map((stateDir) => recordDirectly(stateDir, entry)))).some(Boolean);

  const state = durationMs
    ? `Nothing is blocked or redacted, for any of your agents, until ${formatTime(end.getTime())}. \`reins pause 0\` ends the pause sooner.`
    : 'Enforcement is on.';
  const said = [
    state,
    isSpare && 'The state folder cannot be written, and the pause also ends once it can.',
    !audited && 'The audit store could not record this.',
  ]
    .filter(Boolean)
    .join(' ');
  console.log(json ? JSON.stringify({ paused: durationMs > 0, until: end.toISOString(), audited }) : said);
  return 0;
}
