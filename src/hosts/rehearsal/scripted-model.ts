import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { asObject, type JsonObject } from '../../engine/json.ts';
import { DIALECTS, offersTools, type ScriptedCall } from './model-dialects.ts';

/** A call, or a function that makes one from the results so far. */
export type ScriptStep = ScriptedCall | ((results: readonly string[]) => ScriptedCall | Promise<ScriptedCall>);

export interface ModelRequest {
  /** On the clock of `performance.now()`. */
  readonly at: number;
  /** The marker of the script that it followed. */
  readonly script: string | undefined;
  readonly results: readonly string[];
  /** Exactly as it came: the proof of what the model did and did not see. */
  readonly body: string;
  readonly authorization?: string;
}

export interface ScriptedModel {
  readonly url: string;
  readonly requests: readonly ModelRequest[];
  close(): void;
}

/**
 * A model on loopback. A request follows the script whose marker stands last in its user text: with N tool results
 * in its history it gets step N, and after the last step "done".
 */
export async function startScriptedModel(
  scripts: Readonly<Record<string, readonly ScriptStep[]>>,
): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];

  async function answer(request: IncomingMessage): Promise<string | JsonObject | undefined> {
    const raw = await text(request);
    const [path = ''] = (request.url ?? '').split('?');
    if (/count_?tokens$/i.test(path)) return { input_tokens: 10, totalTokens: 10 };
    const dialect = DIALECTS.find((each) => request.method === 'POST' && each.path.test(path));
    if (!dialect) return undefined;
    const body = asObject(JSON.parse(raw));
    const { user, results } = dialect.read(body);
    const markers = offersTools(body) ? Object.keys(scripts).filter((marker) => user.includes(marker)) : [];
    const [script] = markers.sort((one, other) => user.lastIndexOf(other) - user.lastIndexOf(one));
    const id = requests.push({
      at: performance.now(),
      script,
      results,
      body: raw,
      authorization: request.headers.authorization,
    });
    const step = script === undefined ? undefined : scripts[script]?.[results.length];
    const call = typeof step === 'function' ? await step(results) : step;
    return dialect.write({ call, id, model: body.model, streaming: Boolean(body.stream) || path.includes('stream') });
  }

  const server = createServer(async (request, response) => {
    const reply = await answer(request).catch((failure) => void console.error(failure));
    const type = typeof reply === 'string' ? 'text/event-stream' : 'application/json';
    // On 426 Codex gives up its WebSocket at once.
    response.writeHead(reply ? 200 : request.headers.upgrade ? 426 : 404, { 'content-type': type });
    response.end(typeof reply === 'string' ? reply : JSON.stringify(reply ?? { error: { message: 'Not scripted.' } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
