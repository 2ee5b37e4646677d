// The Harness's only port. Each connection of the Gateway's gets a Codex of its own, as it would over stdio.

import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../../engine/json.ts';
import { isSameSecret } from '../../../process/secret.ts';
import type { Command } from '../../../process/start.ts';
import { parseMessage, startAppServer } from './app-server.ts';
import { proveHooks } from './proof.ts';
import { admitted } from './requests.ts';
import { KEY_VARIABLE, TOKEN_VARIABLE, withoutSecrets } from './terms.ts';

const MOST_CONNECTIONS = 32;
/** A Gateway that has vanished leaves a Codex running until its connection is found dead. */
const KEEP_ALIVE_MS = 30_000;
const SIGN_IN = 'reins-sign-in';
const NO_SUCH_METHOD = -32_601;

/** Listens only once the hooks are proven. `codex` starts Codex with them, and its environment has both secrets. */
export async function serveHarness(port: number, { env, ...command }: Command): Promise<void> {
  const [token, key] = [env[TOKEN_VARIABLE], env[KEY_VARIABLE]?.trim()];
  if (!token || !key) {
    throw new Refusal(error('harness_secrets', `A Harness needs ${TOKEN_VARIABLE} and ${KEY_VARIABLE}.`));
  }
  const codex = { ...command, env: withoutSecrets(env) };
  await proveHooks(codex);

  const server = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, ({ url }, response) =>
    response.writeHead(url === '/readyz' ? 200 : 404).end(),
  );
  const sockets: WebSocketServer = new WebSocketServer({
    server,
    verifyClient({ req }: { req: IncomingMessage }, decide) {
      if (!isSameSecret(req.headers.authorization ?? '', `Bearer ${token}`)) decide(false, 401);
      else decide(sockets.clients.size < MOST_CONNECTIONS, 503);
    },
  });
  sockets.on('connection', (socket) =>
    carry(socket, codex, key)
      .catch((failure: Error) => console.error(`reins: ${failure.message}`))
      .finally(() => socket.close()),
  );
  await once(server.listen(port), 'close');
}

/** Answers when Codex has ended. */
async function carry(socket: WebSocket, codex: Command, apiKey: string): Promise<void> {
  socket.on('error', () => {});
  const server = startAppServer(codex);
  socket.on('close', server.end);
  socket.on('message', (data) => {
    const message = parseMessage(String(data));
    const passed = admitted(message);
    if (passed) return server.send(passed);
    const refusal = { code: NO_SUCH_METHOD, message: 'Reins does not let a Gateway ask this of its Harness.' };
    if (message.id !== undefined) socket.send(JSON.stringify({ id: message.id, error: refusal }));
  });

  // The answer to `initialize` is held back until Codex has the key, so that no turn can come before it.
  let greeting: string | undefined;
  let isSignedIn = false;
  for await (const line of server.lines) {
    const { id, result }: JsonObject = isSignedIn ? {} : parseMessage(line);
    if (id === SIGN_IN) {
      if (!result || !greeting) {
        server.end();
        throw new Error('Codex did not take the model key.');
      }
      isSignedIn = true;
      socket.send(greeting);
    } else if (result && !greeting) {
      greeting = line;
      server.send({ id: SIGN_IN, method: 'account/login/start', params: { type: 'apiKey', apiKey } });
    } else socket.send(line);
  }
}
