// Talking to a process in a container.
import type { Duplex } from 'node:stream';
import { type Client, outageOf } from './client.ts';

/** Longer than a policy may take to be tried and reloaded. */
export const ANSWER_WITHIN_MS = 150_000;
const MOST_BYTES = 64 * 1024 * 1024;
const HEADER_BYTES = 8;

/** Writes `input`, and gives all that the process prints on stdout until it ends. */
export async function outputOf(attached: Duplex, input = ''): Promise<string> {
  if (input) attached.write(input);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of attached) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) break;
      chunks.push(chunk);
    }
  } catch (failure) {
    throw outageOf(failure as NodeJS.ErrnoException);
  }
  if (bytes > MOST_BYTES) throw new Error("An Agent's container answered with more than 64 MiB.");
  return textIn(Buffer.concat(chunks));
}

/** The Engine sends the streams that were asked for in frames, each with its length at the end of its header. */
export function textIn(frames: Buffer): string {
  const printed: Buffer[] = [];
  for (let at = 0; at + HEADER_BYTES <= frames.length; ) {
    const end = at + HEADER_BYTES + frames.readUInt32BE(at + 4);
    printed.push(frames.subarray(at + HEADER_BYTES, end));
    at = end;
  }
  return Buffer.concat(printed).toString();
}

/** Runs a command in a running container, with that container's user and variables. */
export async function exec(client: Client, container: string, Cmd: readonly string[], input = ''): Promise<string> {
  const body = { Cmd, AttachStdin: Boolean(input), AttachStdout: true };
  const { Id } = await client.call<{ Id: string }>(`POST /containers/${container}/exec`, { body });
  return outputOf(await client.attach(`POST /exec/${Id}/start`, { body: {}, patienceMs: ANSWER_WITHIN_MS }), input);
}
