import type { IncomingMessage } from 'node:http';
import { decodeSource, MOST_BYTES } from '../../config/source.ts';
import { ApiFailure } from './failure.ts';

const tooLarge = () => new ApiFailure(413, 'The body must be at most 4 MiB.');

/** The request's JSON. No body reads as `{}`. It keeps no more than the limit, whatever the headers say. */
export async function readBody(request: IncomingMessage): Promise<unknown> {
  if (Number(request.headers['content-length']) > MOST_BYTES) throw tooLarge();
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MOST_BYTES) chunks.push(chunk);
      else reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new ApiFailure(400, 'The body was cut short.')));
    if (request.destroyed) reject(new ApiFailure(400, 'The body was cut short.'));
  });
  const text = decodeSource(bytes);
  if (typeof text !== 'string') throw new ApiFailure(400, 'The body must be UTF-8.');
  const body = parse(text || '{}');
  if (hasProtoKey(body)) throw new ApiFailure(400, 'No key may be named __proto__.');
  return body;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiFailure(400, 'The body must be JSON.');
  }
}

/** The schemas do not look under such a key. The depth is not checked yet, so this does not recurse. */
function hasProtoKey(body: unknown): boolean {
  for (const pending = [body]; pending.length; ) {
    const value = pending.pop();
    if (typeof value !== 'object' || value === null) continue;
    if (Object.hasOwn(value, '__proto__')) return true;
    for (const inner of Object.values(value)) pending.push(inner);
  }
  return false;
}
