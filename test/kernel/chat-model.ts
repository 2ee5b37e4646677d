// A Chat Completions endpoint on loopback that can do what the scripted model cannot: talk, fail, stall and call in bulk.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** `more` adds fields to the call. */
export type Call = readonly [name: string, input: unknown, more?: object];

/** Text, calls, an HTTP error, or text after which the connection breaks. */
export type Reply =
  | string
  | readonly Call[]
  | { readonly status: number; readonly message?: string; readonly headers?: Record<string, string> }
  | { readonly brokenAfter: string };

export interface ChatRequest {
  readonly model: string;
  readonly headers: IncomingHttpHeaders;
  readonly system: string;
  readonly users: readonly string[];
  readonly results: readonly string[];
  readonly tools: readonly string[];
  readonly body: string;
}

interface Body {
  readonly model: string;
  readonly messages: readonly { role: string; content: string }[];
  readonly tools?: readonly { function: { name: string } }[];
}

/** A list gives its replies in turn, and then "done". Each reply uses 1,000 tokens in and 100 out. */
export type Script = readonly Reply[] | ((request: ChatRequest) => Reply | Promise<Reply>);

export async function startChatModel(script: Script) {
  const requests: ChatRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming)) as Body;
    const from = (role: string) => body.messages.filter((each) => each.role === role).map(({ content }) => content);
    const request = {
      model: body.model,
      headers: incoming.headers,
      system: from('system').join(''),
      users: from('user'),
      results: from('tool'),
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      body: JSON.stringify(body),
    };
    const number = requests.push(request);
    const reply = typeof script === 'function' ? await script(request) : (script[number - 1] ?? 'done');
    const send = (delta: object, rest: object = {}) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, ...rest }] })}\n\n`);
    if (typeof reply === 'object' && 'status' in reply) {
      response
        .writeHead(reply.status, reply.headers)
        .end(JSON.stringify({ error: { message: reply.message ?? 'No.' } }));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (typeof reply === 'string') {
      for (const content of reply.match(/.{1,7}/gs) ?? []) send({ content });
    } else if ('brokenAfter' in reply) {
      send({ content: reply.brokenAfter });
      response.write('\n', () => response.destroy());
      return;
    } else {
      const calls = reply.map(([name, input, more], index) => ({
        ...more,
        index,
        id: `call_${number}_${index}`,
        function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
      }));
      send({ tool_calls: calls });
    }
    send({}, { finish_reason: typeof reply === 'string' ? 'stop' : 'tool_calls' });
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    response.end(`data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

export const bash = (command: string): Call => ['bash', { command }];
export const never = () => new Promise<never>(() => {});
