// The daemon's side of relay.sh, on loopback TCP, which is all that bash can open by itself. The kernel speaks the same on
// the Unix socket, and repeats the last two steps for each call.
//
//   relay:  CALLER_SECRET \n
//   daemon: DAEMON_SECRET
//   relay:  PAYLOAD \0
//   daemon: ok LENGTH \n ANSWER \r\n   or   unbound \n   or   refused \n
//
// The answer is JSON on one line, and LENGTH counts its ending too.
import type { Socket } from 'node:net';
import type { Daemon } from './daemon.ts';
import type { OpenDoor, Reply } from './open-door.ts';
import { LARGEST_PAYLOAD_BYTES } from './payload.ts';

const LONGEST_GREETING = 256;
/** Any local user can connect. Past this many connections that have shown no secret, the oldest is dropped. */
const MOST_STRANGERS = 256;
const strangers = new Set<Socket>();

export function serveRelay(socket: Socket, daemon: Pick<Daemon, 'doorOpenedBy' | 'answer'>): void {
  let greeting = '';
  let open: OpenDoor | undefined;
  let startedAt: number | undefined;
  let size = 0;
  const chunks: Buffer[] = [];
  // The relay closes the connection, so that none of that work stands between it and its answer.
  const finish = (reply: Reply) =>
    socket.write(
      reply.status === 'ok' ? `ok ${Buffer.byteLength(reply.body) + 2}\n${reply.body}\r\n` : `${reply.status}\n`,
    );

  function greet(chunk: Buffer): void {
    greeting += chunk.toString('latin1', 0, LONGEST_GREETING);
    if (!greeting.endsWith('\n') && greeting.length < LONGEST_GREETING) return;
    open = daemon.doorOpenedBy(greeting.trimEnd());
    startedAt = performance.now();
    if (!open) return void socket.destroy();
    socket.write(open.daemonSecret);
    strangers.delete(socket);
  }

  function receive(chunk: Buffer): void {
    if (!open) {
      greet(chunk);
      return;
    }
    startedAt ??= performance.now();
    size += chunk.length;
    if (size <= LARGEST_PAYLOAD_BYTES) chunks.push(chunk);
    if (chunk.at(-1) !== 0) {
      // bash cannot switch Nagle's algorithm off, so its next write waits for an acknowledgement. A space carries one at once.
      socket.write(' ');
      return;
    }
    if (size > LARGEST_PAYLOAD_BYTES) finish({ status: 'refused' });
    else void daemon.answer(open, Buffer.concat(chunks, size - 1), startedAt).then(finish);
    [startedAt, size, chunks.length] = [undefined, 0, 0];
  }

  socket.on('data', receive).on('error', () => socket.destroy());
  strangers.add(socket);
  if (strangers.size <= MOST_STRANGERS) return;
  const [oldest = socket] = strangers;
  strangers.delete(oldest);
  oldest.destroy();
}
