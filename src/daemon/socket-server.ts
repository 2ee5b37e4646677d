// HTTP on the daemon's Unix socket: `POST /hook` for plugins, `POST /control/METHOD` for the command line.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { PROOF_HEADER, UNBOUND_STATUS } from '../hosts/plugin-protocol.ts';
import { asRefusal } from '../process/files.ts';
import { isSameSecret } from '../process/secret.ts';
import type { Control, DaemonCard } from './control.ts';
import type { Daemon } from './daemon.ts';
import { logFault } from './own-fault.ts';
import { LARGEST_PAYLOAD_BYTES } from './payload.ts';

const METHODS: ReadonlySet<string> = new Set<keyof Control>([
  'status',
  'bind',
  'rebind',
  'announce',
  'watch',
  'release',
  'blocks',
  'allow',
]);

export interface SocketContext {
  readonly daemon: Daemon;
  readonly card: DaemonCard;
  stop(): void;
}

export function serveSocket(request: IncomingMessage, response: ServerResponse, context: SocketContext): void {
  const startedAt = performance.now();
  const { daemon, card } = context;
  const secret = request.headers.authorization ?? '';
  const send = (status: number, proof = '', body = '') =>
    response.writeHead(status, { [PROOF_HEADER]: proof, 'content-length': Buffer.byteLength(body) }).end(body);

  if (request.url === '/hook') {
    const open = daemon.doorOpenedBy(secret);
    receive(request, async (payload) => {
      // A ticket from an earlier daemon opens no door here, and is put right in the same way as a new session.
      const reply = !open
        ? undefined
        : payload
          ? await daemon.answer(open, payload, startedAt)
          : ({ status: 'refused' } as const);
      if (reply?.status === 'ok') send(200, open?.daemonSecret, reply.body);
      else send(reply?.status === 'refused' ? 400 : UNBOUND_STATUS);
    });
  } else if (isSameSecret(secret, card.callerSecret)) {
    receive(request, async (body) => {
      send(
        200,
        card.daemonSecret,
        JSON.stringify(await control(request.url?.replace('/control/', '') ?? '', body, context)),
      );
    });
  } else {
    send(401);
  }
}

/** The body is undefined if it is over the limit. */
function receive(request: IncomingMessage, use: (body: Buffer | undefined) => Promise<void>): void {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= LARGEST_PAYLOAD_BYTES) chunks.push(chunk);
  });
  request.on('end', () => use(size <= LARGEST_PAYLOAD_BYTES ? Buffer.concat(chunks) : undefined));
}

async function control(method: string, body: Buffer | undefined, { daemon, stop }: SocketContext) {
  try {
    if (method === 'stop') return { result: void setImmediate(stop) };
    if (!METHODS.has(method) || !body) throw new Error('The control call is unknown or too large.');
    return { result: await daemon[method as Exclude<keyof Control, 'stop'>](JSON.parse(body.toString())) };
  } catch (failure) {
    const refusal = asRefusal(failure);
    if (refusal) return { refused: refusal.diagnostics };
    logFault(failure);
    const message = 'The daemon could not carry this out. daemon.log in its state folder has the cause.';
    return { refused: [{ severity: 'error', code: 'daemon_fault', message }] };
  }
}
