import { isObject } from '../engine/json.ts';
import { limitPassed, outlineOf } from '../engine/json-limits.ts';
import type { Host, Message } from '../hosts/host.ts';
import { unreadablePayload } from '../hosts/tools.ts';
import type { Door } from './door.ts';

export const LARGEST_PAYLOAD_BYTES = 32 * 1024 * 1024;
const UTF8 = new TextDecoder();

export interface Decoded {
  readonly message: Message;
  /** The limit that the payload is over. The message is then only an outline, good for a closed answer and no other. */
  readonly overLimit?: string;
}

/** Throws a Refusal, which quotes nothing from the payload. */
export function decodePayload(bytes: Buffer, door: Pick<Door, 'launch' | 'route'>, host: Host): Decoded {
  let payload: unknown;
  let overLimit: string | undefined;
  try {
    const json = UTF8.decode(bytes);
    overLimit = bytes.length > LARGEST_PAYLOAD_BYTES ? `${LARGEST_PAYLOAD_BYTES / 2 ** 20} MiB` : limitPassed(json);
    payload = JSON.parse(overLimit ? outlineOf(json) : json);
  } catch {
    throw unreadablePayload('It is not JSON.');
  }
  if (!isObject(payload)) throw unreadablePayload('It is not a JSON object.');
  return { message: host.decode(payload, door.launch?.directory ?? '/', door.route), overLimit };
}
