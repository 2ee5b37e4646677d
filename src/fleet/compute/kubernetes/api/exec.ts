import type { RequestOptions } from 'node:https';
import WebSocket from 'ws';
import type { Attempt, Call, Client } from './client.ts';
import { unreachable } from './refusals.ts';

/** Each message starts with the number of its stream. */
const [STDIN, STDOUT, OUTCOME] = [0, 1, 3];
const PATIENCE_MS = 150_000;
const MOST_BYTES = 32 * 1024 * 1024;

/** Runs a command in a Pod, and gives what it printed. Its input is never closed. */
export async function exec(client: Client, pod: string, command: readonly string[], input: string): Promise<string> {
  const query = Object.entries({ stdin: 'true', stdout: 'true' });
  for (const word of command) query.push(['command', word]);
  const call: Call = { kind: 'Pod', name: pod, subresource: 'exec', query };
  const streams = await client.persist(call, (options) => converse(client.urlOf(call), options, input));
  const textOf = (stream: number) => Buffer.concat(streams[stream] ?? []).toString();
  if (JSON.parse(textOf(OUTCOME) || '{}').status !== 'Success') throw new Error("A command in an Agent's Pod failed.");
  return textOf(STDOUT);
}

function converse(url: string, options: RequestOptions, input: string): Promise<Attempt<Buffer[][]>> {
  const socket = new WebSocket(url, 'v4.channel.k8s.io', options);
  const streams: Buffer[][] = [[], [], [], []];
  let bytes = 0;
  const timer = setTimeout(() => socket.terminate(), PATIENCE_MS);
  socket.on('close', () => clearTimeout(timer));
  return new Promise((resolve, reject) => {
    socket.on('open', () => socket.send(Buffer.concat([Buffer.of(STDIN), Buffer.from(input)])));
    socket.on('message', (message: Buffer) => {
      bytes += message.length;
      streams[message[0] ?? -1]?.push(message.subarray(1));
      if (bytes <= MOST_BYTES) return;
      reject(new Error("The answer from an Agent's Pod is too long."));
      socket.terminate();
    });
    socket.on('unexpected-response', (_, refused) =>
      resolve({ refused: refused.on('close', () => clearTimeout(timer)) }),
    );
    socket.on('error', (failure) => reject(unreachable(failure))).on('close', () => resolve({ result: streams }));
  });
}
