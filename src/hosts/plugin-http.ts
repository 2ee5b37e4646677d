import { type RequestOptions, request } from 'node:http';
import { type Delivery, PROOF_HEADER, type Ticket, UNBOUND_STATUS } from './plugin-protocol.ts';

export type PostResult = { readonly body: string } | { readonly delivery: Delivery; readonly timedOut: boolean };

/** One call on the daemon's socket. It never throws, and gives a body only if the daemon proved itself. A deadline of 0 is none. */
export function post(
  ticket: Ticket,
  path: string,
  body: string | Buffer,
  options?: Pick<RequestOptions, 'agent' | 'signal'>,
): Promise<PostResult> {
  return new Promise((resolve) => {
    const settle = (result: PostResult) => {
      clearTimeout(timer);
      resolve(result);
    };
    const headers = { authorization: ticket.callerSecret, 'content-length': Buffer.byteLength(body) };
    // Without a `servername`, Node works one out for each request, with patterns that take milliseconds to compile.
    const target = { socketPath: ticket.socket, servername: '', method: 'POST', path, headers };
    const outgoing = request({ ...options, ...target }, (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('error', () => settle({ delivery: 'sent', timedOut: false }));
      response.on('end', () => {
        const proven = response.statusCode === 200 && response.headers[PROOF_HEADER] === ticket.daemonSecret;
        const delivery = response.statusCode === UNBOUND_STATUS ? 'unsent' : 'sent';
        settle(proven ? { body: Buffer.concat(chunks).toString() } : { delivery, timedOut: false });
      });
    });
    outgoing.on('error', ({ syscall }: NodeJS.ErrnoException) => {
      settle({ delivery: syscall === 'connect' || syscall === 'write' ? 'unsent' : 'sent', timedOut: false });
    });
    const expire = () => {
      settle({ delivery: 'sent', timedOut: true });
      outgoing.destroy();
    };
    const timer = ticket.deadlineMs ? setTimeout(expire, ticket.deadlineMs) : undefined;
    outgoing.end(body);
  });
}
