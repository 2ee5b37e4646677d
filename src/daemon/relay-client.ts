// The caller's side of relay-server.ts, for a caller that makes many calls. It keeps its connections, on the daemon's Unix
// socket, and a call on one costs both ends far less than an HTTP request does.
import { connect, type Socket } from 'node:net';
import type { Send } from '../hosts/plugin-client.ts';
import type { PostResult } from '../hosts/plugin-http.ts';
import type { Ticket } from '../hosts/plugin-protocol.ts';

const UPGRADE = 'GET /relay HTTP/1.1\r\nhost: reins\r\nconnection: upgrade\r\nupgrade: reins-relay\r\n\r\n';
/** The spaces acknowledge the parts of a long payload. */
const HEAD = /^ *(\w+)(?: (\d+))?\n/;

/** Each connection carries one call at a time. An idle one does not keep the process alive. */
export function overRelay(): Send {
  const idle = new Map<Socket, Ticket>();
  return async (ticket, body) => {
    for (const [socket, opened] of idle) if (opened !== ticket) socket.destroy();
    const kept = [...idle.keys()].find(({ writable }) => writable);
    const socket = kept ?? connect(ticket.socket).unref();
    if (!kept) socket.on('error', () => {}).on('close', () => idle.delete(socket));
    idle.delete(socket);
    const result = await exchange(socket, ticket, body, kept !== undefined);
    if ('body' in result) idle.set(socket, ticket);
    else socket.destroy();
    return result;
  };
}

/** The payload goes out only once the listener has shown that it is the daemon. */
function exchange(socket: Socket, ticket: Ticket, body: string, isProven: boolean): Promise<PostResult> {
  return new Promise((resolve) => {
    let received = Buffer.alloc(0);
    let isSent = false;
    const answer: Buffer[] = [];
    /** How many bytes of the answer are still to come, once its head has said. */
    let missing: number | undefined;
    const fail = (timedOut = false) => settle({ delivery: isSent ? 'sent' : 'unsent', timedOut });
    const lose = () => fail();
    const timer = setTimeout(fail, ticket.deadlineMs, true);

    function settle(result: PostResult): void {
      clearTimeout(timer);
      socket.off('data', read).off('close', lose);
      resolve(result);
    }

    function send(): void {
      isSent = true;
      // The daemon acts only on a payload that has come whole.
      socket.write(`${body}\0`, (failure?: NodeJS.ErrnoException | null) => {
        if (failure?.code === 'EPIPE') isSent = false;
      });
    }

    function readAnswer(chunk: Buffer, expected: number): void {
      answer.push(chunk);
      missing = expected - chunk.length;
      if (missing <= 0) settle({ body: Buffer.concat(answer).toString().trimEnd() });
    }

    function read(chunk: Buffer): void {
      if (missing !== undefined) {
        readAnswer(chunk, missing);
        return;
      }
      received = Buffer.concat([received, chunk]);
      if (!isSent) {
        if (received.length < ticket.daemonSecret.length) return;
        if (received.toString() === ticket.daemonSecret) send();
        else fail();
        received = Buffer.alloc(0);
        return;
      }
      const [head, status, length] = HEAD.exec(received.toString('latin1', 0, received.indexOf('\n') + 1)) ?? [];
      if (head === undefined) return;
      if (status === 'unbound') isSent = false;
      if (status === 'ok') readAnswer(received.subarray(head.length), Number(length));
      else fail();
    }

    socket.on('data', read).on('close', lose);
    if (isProven) send();
    else socket.write(`${UPGRADE}${ticket.callerSecret}\n`);
  });
}
