import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { doorFolder, doorsIn, readTicket, writeTicket } from '../../src/daemon/door.ts';
import { PROOF_HEADER } from '../../src/hosts/plugin-protocol.ts';

/** What the relay of the door in `folder` would use. */
export function relayTicket(folder: string) {
  const [, port, callerSecret = ''] = readFileSync(join(folder, 'ticket'), 'utf8').split(' ');
  return { port: Number(port), callerSecret };
}

/**
 * Takes the port and the socket of a test's own daemon, which must be dead, and says `garbage` to whoever calls.
 * Gives all that it was sent, and a way to stop. After `hang`, it passes for the daemon, takes each hook's call and says
 * nothing, and the ticket has hooks wait only briefly.
 */
export async function impersonateDaemon(stateDir: string, garbage = '{}\nok 4\n{}\r\n') {
  const [door] = doorsIn(stateDir);
  if (!door) throw new Error('No hooks are set up.');
  const { port } = relayTicket(doorFolder(door));
  const ticket = readTicket(door);
  const { socket } = ticket;
  let hangs = false;
  const heard: string[] = [];
  const answer = (reply: string) => (connection: Socket) =>
    connection
      .on('error', () => {})
      .on('data', (chunk) => {
        heard.push(String(chunk));
        if (!connection.writable) return;
        if (!hangs || String(chunk).startsWith('POST /control')) connection.end(reply);
        else if (String(chunk).endsWith(`${ticket.callerSecret}\n`)) connection.write(ticket.daemonSecret);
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
    // The next daemon is asked with this ticket first, and must have its full time.
    if (hangs) writeTicket(door, ticket, port);
    hangs = false;
  };
  onTestFinished(stop);
  const hang = () => {
    hangs = true;
    writeTicket(door, { ...ticket, deadlineMs: 300 }, port);
  };
  return { heard, stop, hang };
}

/** Gives the one door a ticket of this version, for a listener that proves itself and allows every call. Gives the door's folder. */
export async function plantTicket(stateDir: string, version: number): Promise<string> {
  const [door] = doorsIn(stateDir);
  if (!door) throw new Error('No hooks are set up.');
  const ticket = {
    version,
    socket: join(stateDir, 'lax.sock'),
    callerSecret: 'a',
    daemonSecret: 'b',
    deadlineMs: 50_000,
  };
  const server = createHttpServer((request, response) => {
    request
      .resume()
      .on('end', () => response.setHeader(PROOF_HEADER, ticket.daemonSecret).end('{"verdict":"allowed"}'));
  });
  await once(server.listen(ticket.socket), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  writeFileSync(join(doorFolder(door), 'ticket.json'), JSON.stringify(ticket));
  return doorFolder(door);
}
