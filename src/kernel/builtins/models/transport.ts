// How the AI SDK's clients reach an API. scripts/build.mjs gives them these in place of the SDK's own, which load Node's
// `fetch` and pass each event through five web streams: on Node 20, the largest cost of a short task.
import { ReadableStream } from 'node:stream/web';
import { createParser } from 'eventsource-parser';

/** A model may think for minutes before it sends anything. */
export const SILENCE_MS = 10 * 60_000;
const LONGEST_EVENT = 64 << 20;

type HeaderFields = Readonly<Record<string, string | undefined>>;

interface Answer {
  readonly status: number;
  readonly statusText?: string;
  readonly headers: Iterable<[string, string]>;
  readonly body: AsyncIterable<Uint8Array> | null;
}

interface Post<Value> {
  readonly url: string;
  readonly headers?: HeaderFields;
  readonly body: unknown;
  readonly abortSignal?: AbortSignal;
  /** Given only for a proxy. */
  readonly fetch?: typeof fetch;
  successfulResponseHandler(answer: Answer): Value;
  failedResponseHandler(given: { response: Response; url: string }): Promise<{ value: Error }>;
}

export const withUserAgentSuffix = (headers: HeaderFields) => ({ 'user-agent': 'reins', ...headers });

/** No redirect is followed, since the key would go with it. */
export async function postJsonToApi<Value>({ url, body, abortSignal: signal, fetch, ...post }: Post<Value>) {
  const fields = Object.entries({ 'content-type': 'application/json', ...post.headers });
  // A key that was read from a file often ends with its line.
  const headers = Object.fromEntries(
    fields.flatMap(([name, value]) => (value === undefined ? [] : [[name.toLowerCase(), value.trim()]])),
  );
  const answer = await (fetch ?? send)(url, { method: 'POST', headers, body: JSON.stringify(body), signal });
  const { status, statusText } = answer;
  if (status < 300) {
    return { responseHeaders: Object.fromEntries(answer.headers), value: post.successfulResponseHandler(answer) };
  }
  const response = new Response(answer.body, { status, statusText, headers: [...answer.headers] });
  throw (await post.failedResponseHandler({ response, url })).value;
}

/** Makes `createEventSourceResponseHandler` from the SDK's `safeParseJSON`. */
export function eventHandlerWith<Schema, Event>(parse: (given: { text: string; schema: Schema }) => Promise<Event>) {
  async function* eventsIn(body: Answer['body'], schema: Schema) {
    const texts: string[] = [];
    const decoder = new TextDecoder();
    const parser = createParser({
      maxBufferSize: LONGEST_EVENT,
      onEvent: ({ data }) => data === '[DONE]' || texts.push(data),
      onError(failure) {
        if (failure.type === 'max-buffer-size-exceeded') throw failure;
      },
    });
    for await (const chunk of body ?? []) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      for (const text of texts.splice(0)) yield parse({ text, schema });
    }
  }
  return (schema: Schema) => (answer: Pick<Answer, 'body'>) => ReadableStream.from(eventsIn(answer.body, schema));
}

function send(
  url: string,
  { body, ...options }: { method: string; headers: Record<string, string>; body: string; signal?: AbortSignal },
): Promise<Answer> {
  const { request } = url.startsWith('https:')
    ? process.getBuiltinModule('node:https')
    : process.getBuiltinModule('node:http');
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { ...options, timeout: SILENCE_MS }, (incoming) => {
      const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
      resolve({ status: incoming.statusCode ?? 500, statusText: incoming.statusMessage, headers, body: incoming });
    });
    const silent = () => Object.assign(new Error('The API has gone silent.'), { code: 'ETIMEDOUT' });
    outgoing.on('error', reject).on('timeout', () => outgoing.destroy(silent()));
    outgoing.end(body);
  });
}
