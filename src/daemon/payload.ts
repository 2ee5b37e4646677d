import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject } from '../engine/json.ts';
import { limitPassed, outlineOf } from '../engine/json-limits.ts';
import type { Host, Message } from '../hosts/host.ts';
import { unreadablePayload } from '../hosts/tools.ts';
import { attempt } from '../process/attempt.ts';
import type { Door } from './door.ts';

export const LARGEST_PAYLOAD_BYTES = 32 * 1024 * 1024;
const UTF8 = new TextDecoder();
/** Each pass over more than this takes milliseconds, so other agents' calls are let through between the passes. */
const MOST_BYTES_AT_ONCE = 2 * 1024 * 1024;
/** Long enough for both round trips of a relay. */
const GAP_MS = 2;

export interface Decoded {
  readonly message: Message;
  /** The limit that the payload is over. The message is then only an outline, good for a closed answer and no other. */
  readonly overLimit?: string;
}

/** Throws a Refusal, which quotes nothing from the payload. */
export async function decodePayload(bytes: Buffer, door: Pick<Door, 'launch' | 'route'>, host: Host): Promise<Decoded> {
  const pass = <Result>(work: () => Result) => (bytes.length > MOST_BYTES_AT_ONCE ? sleep(GAP_MS).then(work) : work());
  const json = await pass(() => UTF8.decode(bytes));
  const overLimit =
    bytes.length > LARGEST_PAYLOAD_BYTES
      ? `${LARGEST_PAYLOAD_BYTES / 2 ** 20} MiB`
      : await pass(() => limitPassed(json));
  const payload = await pass(() => parse(overLimit ? outlineOf(json) : json));
  return pass(() => ({ message: host.decode(payload, door.launch?.directory ?? '/', door.route), overLimit }));
}

function parse(json: string): JsonObject {
  const payload = attempt<unknown>(() => JSON.parse(json));
  if (isObject(payload)) return payload;
  throw unreadablePayload(payload === undefined ? 'It is not JSON.' : 'It is not a JSON object.');
}
