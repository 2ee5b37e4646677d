// The daemon's side of relay.sh, on loopback TCP, which is all that bash can open by itself.
//
//   relay:  CALLER_SECRET \n
//   daemon: DAEMON_SECRET
//   relay:  PAYLOAD \0
//   daemon: ok LENGTH \n ANSWER   or   unbound \n   or   refused \n
import type { Socket } from 'node:net';
import type { Daemon } from './daemon.ts';
import type { OpenDoor, Reply } from './open-door.ts';
import { LARGEST_PAYLOAD_BYTES } from './payload.ts';

const LONGEST_GREETING = 256;
/** Any local user can connect, so a silent connection is not kept. */
const SILENCE_MS = 10_000;

export function serveRelay(socket: Socket, daemon: Daemon): void {
  let greeting = '';
  let open: OpenDoor | undefined;
  let startedAt = 0;
  let size = 0;
  const chunks: Buffer[] = [];
  const finish = (reply: Reply) =>
    socket.end(reply.status === 'ok' ? `ok ${Buffer.byteLength(reply.body)}\n${reply.body}` : `${reply.status}\n`);

  function greet(chunk: Buffer): void {
    greeting += chunk.toString('latin1', 0, LONGEST_GREETING);
    if (!greeting.endsWith('\n') && greeting.length < LONGEST_GREETING) return;
    open = daemon.doorOpenedBy(greeting.trimEnd());
    startedAt = performance.now();
    if (open) socket.write(open.daemonSecret);
    else socket.destroy();
  }

  function receive(chunk: Buffer): void {
    if (!open) {
      greet(chunk);
      return;
    }
    size += chunk.length;
    if (size <= LARGEST_PAYLOAD_BYTES) chunks.push(chunk);
    if (chunk.at(-1) !== 0) {
      // bash cannot switch Nagle's algorithm off, so its next write waits for an acknowledgement. A space carries one at once.
      socket.write(' ');
      return;
    }
    socket.off('data', receive).setTimeout(0);
    if (size > LARGEST_PAYLOAD_BYTES) finish({ status: 'refused' });
    else void daemon.answer(open, Buffer.concat(chunks, size - 1), startedAt).then(finish);
  }

  socket.on('error', () => socket.destroy());
  socket.setTimeout(SILENCE_MS, () => socket.destroy());
  socket.on('data', receive);
}
