import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { doorFolder, doorsIn, readTicket } from '../../src/daemon/door.ts';

/** What the relay of the door in `folder` would use. */
export function relayTicket(folder: string) {
  const [, port, callerSecret = ''] = readFileSync(join(folder, 'ticket'), 'utf8').split(' ');
  return { port: Number(port), callerSecret };
}

/**
 * Takes the port and the socket of a test's own daemon, which must be dead, and says `garbage` to whoever calls.
 * Gives all that it was sent, and a way to stop.
 */
export async function impersonateDaemon(stateDir: string, garbage = '{}\nok 4\n{}\r\n') {
  const [door] = doorsIn(stateDir);
  if (!door) throw new Error('No hooks are set up.');
  const { port } = relayTicket(doorFolder(door));
  const { socket } = readTicket(door);
  const heard: string[] = [];
  const answer = (reply: string) => (connection: Socket) =>
    connection
      .on('error', () => {})
      .on('data', (chunk) => {
        heard.push(String(chunk));
        if (connection.writable) connection.end(reply);
      });
  const verdict = '{"verdict":"allowed"}';
  rmSync(socket, { force: true });
  const servers = [
    createServer(answer(garbage)).listen(port, '127.0.0.1'),
    createServer(
      answer(`HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: ${verdict.length}\r\n\r\n${verdict}`),
    ).listen(socket),
  ];
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const stop = () => {
    for (const server of servers) server.close();
  };
  onTestFinished(stop);
  return { heard, stop };
}
