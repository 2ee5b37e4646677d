import { isObject } from '../engine/json.ts';
import type { Host, Message } from '../hosts/host.ts';
import { unreadablePayload } from '../hosts/tools.ts';
import type { Door } from './door.ts';

export const LARGEST_PAYLOAD_BYTES = 32 * 1024 * 1024;
const UTF8 = new TextDecoder();

/** Throws a Refusal, which quotes nothing from the payload. */
export function decodePayload(bytes: Buffer, door: Door, host: Host): Message {
  let payload: unknown;
  try {
    payload = JSON.parse(UTF8.decode(bytes));
  } catch {
    throw unreadablePayload('It is not JSON.');
  }
  if (!isObject(payload)) throw unreadablePayload('It is not a JSON object.');
  return host.decode(payload, door.launch?.directory ?? '/', door.route);
}
