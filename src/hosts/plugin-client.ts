// How a plugin that has Node's modules asks the daemon. It is bundled into each such plugin.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { type PostResult, post } from './plugin-http.ts';
import {
  type Delivery,
  type PluginAnswer,
  parseTicket,
  RECOVERY_DEADLINE_MS,
  readAnswer,
  type Ticket,
} from './plugin-protocol.ts';

/** Rejects only if neither the daemon nor the recovery script answers. The plugin then stops the call, as UNREACHABLE. */
export type Ask = (payload: object) => Promise<PluginAnswer>;

/** What a plugin's file is told about its door as it is written. */
export interface PluginSettings {
  readonly folder: string;
  readonly launched: boolean;
  readonly observesModel: boolean;
}

/** Carries one payload to the daemon. */
export type Send = (ticket: Ticket, body: string) => Promise<PostResult>;

function overHttp(): Send {
  const agent = new Agent({ keepAlive: true });
  return (ticket, body) => post(ticket, '/hook', body, { agent });
}

/** `folder` is the door's: it holds `ticket.json` and `recover`. */
export function createAsk(folder: string, send = overHttp()): Ask {
  let ticket: Ticket | undefined;
  return async (payload) => {
    const body = JSON.stringify(payload);
    let delivery: Delivery = 'unsent';
    try {
      ticket ??= parseTicket(readFileSync(join(folder, 'ticket.json'), 'utf8'));
      const reply = await send(ticket, body);
      delivery = 'body' in reply ? 'sent' : reply.delivery;
      if ('body' in reply) return readAnswer(reply.body);
    } catch {
      // No ticket that can be read, or garbage for an answer: recovery deals with both.
    }
    ticket = undefined;
    return readAnswer(await recover(folder, delivery, body));
  };
}

function recover(folder: string, delivery: Delivery, body: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const limits = { timeout: RECOVERY_DEADLINE_MS, maxBuffer: Number.POSITIVE_INFINITY };
    const child = execFile('/bin/sh', [join(folder, 'recover'), delivery], limits, (failure, stdout) =>
      failure ? reject(failure) : resolve(stdout),
    );
    child.stdin?.on('error', reject).end(body);
  });
}
