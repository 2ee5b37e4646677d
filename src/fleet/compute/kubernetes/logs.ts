// An Agent's log: that of its Pods, after what was saved of those before them. A Pod's own log goes when it does.
import type { LogQuery, RuntimeDriver } from '../driver.ts';
import type { Client } from './api/client.ts';
import { manifest } from './api/kinds.ts';
import { Declined } from './api/refusals.ts';
import { metadataOf, nameOf, ownerOf } from './objects/names.ts';
import { encoded } from './objects/part.ts';
import { containerOf, type Pod } from './standing.ts';

const MOST_LINES = 1000;
const MOST_READ_BYTES = 16 * 1024 * 1024;
const MOST_SAVED_BYTES = 256 * 1024;
const LONGEST_LINE = 16 * 1024;
/** The key in the Secret, with the version of its format. */
const SAVED = 'lines.v1';
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z$/;

/** Its time is in UTC and to the nanosecond, so it sorts as text. */
type Line = readonly [time: string, role: string, text: string];

function lineOf(stamped: string, role: string): Line[] {
  const [, second, fraction = '', zone, text = ''] =
    /^(\S{19})(?:\.(\d+))?(Z|[+-]\d\d:\d\d) (.*)$/s.exec(stamped) ?? [];
  const time = new Date(`${second}${zone}`).toJSON()?.replace('000Z', `${fraction.padEnd(9, '0')}Z`);
  return time ? [[time, role, text.slice(0, LONGEST_LINE)]] : [];
}

async function linesOf(client: Client, pod: Pod, tail: number, sinceTime?: string): Promise<Line[]> {
  const { role = '', task } = ownerOf(pod);
  const container = containerOf(pod);
  if (task !== 'serve' || !container) return [];
  const limits = { tailLines: `${tail}`, limitBytes: `${MOST_READ_BYTES}`, ...(sinceTime && { sinceTime }) };
  const read = async (previous: boolean) => {
    const query = { timestamps: 'true', previous: `${previous}`, ...limits };
    const text = await client
      .text({ kind: 'Pod', name: pod.metadata.name, subresource: 'log', query })
      .catch((failure) => {
        // The container has not started, or is gone.
        if (failure instanceof Declined) return '';
        throw failure;
      });
    return text
      .split('\n')
      .slice(0, -1)
      .flatMap((line) => lineOf(line, role));
  };
  // In this order, a restart between the two loses no line.
  return [...(await read(false)), ...(container.restartCount || !container.state?.running ? await read(true) : [])];
}

async function withSaved(client: Client, agent: string, lines: readonly Line[]): Promise<Line[]> {
  const stored = (await client.get('Secret', nameOf({ agent }, 'log')))?.data?.[SAVED];
  const saved: Line[] = stored ? JSON.parse(Buffer.from(stored, 'base64').toString()) : [];
  const distinct = new Map([...saved, ...lines].map((line) => [line.join(' '), line]));
  return [...distinct.values()].sort(([one], [other]) => Number(one > other) - Number(one < other));
}

/** The cursor has a time for each part, since their nodes' clocks may differ. */
export async function readLogs(client: Client, agent: string, pods: readonly Pod[], { tail, cursor }: LogQuery) {
  const seen = new Map([...new URLSearchParams(cursor)].filter(([, time]) => TIME.test(time)));
  const own = await Promise.all(pods.map((pod) => linesOf(client, pod, tail, seen.get(ownerOf(pod).role ?? ''))));
  const fresh = (await withSaved(client, agent, own.flat())).filter(([time, role]) => time > (seen.get(role) ?? ''));
  for (const [time, role] of fresh) seen.set(role, time);
  const lines = fresh.slice(-tail).map(([, role, text]) => (role === 'gateway' ? text : `${role}: ${text}`));
  return { lines, cursor: `${new URLSearchParams([...seen])}` } satisfies Awaited<ReturnType<RuntimeDriver['logs']>>;
}

/** Keeps the end of the log in a Secret, since fewer may read those. */
export async function saveLogs(client: Client, agent: string, pods: readonly Pod[]): Promise<void> {
  const own = (await Promise.all(pods.map((pod) => linesOf(client, pod, MOST_LINES)))).flat();
  if (own.length === 0) return;
  const lines = (await withSaved(client, agent, own)).slice(-MOST_LINES);
  let bytes = 0;
  const lastTooMany = lines.findLastIndex((line) => {
    bytes += Buffer.byteLength(JSON.stringify(line));
    return bytes > MOST_SAVED_BYTES;
  });
  const data = encoded({ [SAVED]: JSON.stringify(lines.slice(lastTooMany + 1)) });
  await client.apply(manifest('Secret', metadataOf({ agent }, 'log'), { data }));
}
