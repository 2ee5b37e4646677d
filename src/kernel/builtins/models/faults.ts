import type { ModelFault } from '../../protocol.ts';

const TOO_LONG =
  /context.{0,20}(?:length|window|size|limit)|(?:prompt|input) is too long|too many tokens|input token count|maximum prompt length|reduce the length of the messages/i;
const LOST = /^(?:ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR)/;

/** From an HTTP error of the SDK's, an error event in a stream, or a failed connection. */
export function faultOf(failure: unknown): ModelFault {
  const given = Object(Object(failure).error ?? failure);
  if (/^AI_(?:TypeValidation|JSONParse)Error$/.test(given.name)) {
    return { kind: 'unknown', message: "The reply is not in the form of this provider's API. Check base_url." };
  }
  const message = String(given.message || given.code || (typeof failure === 'string' ? failure : 'It gave no reason.'));
  // An error within a stream has no status of its own, but some gateways give one as its code.
  const status: number | undefined =
    given.statusCode ?? (/^[45]\d\d$/.test(given.code) ? Number(given.code) : undefined);
  const seconds = waitAskedFor(given.responseHeaders ?? {}, String(given.responseBody));
  return {
    kind: kindOf(status, `${given.type} ${given.code} ${message} ${given.responseBody}`, codesOf(given)),
    message: status && status >= 300 ? `HTTP ${status}: ${message}` : message,
    retry_after_seconds: seconds >= 0 ? seconds : undefined,
  };
}

/** In seconds, or NaN. OpenAI and Azure also give milliseconds, HTTP allows a date, and Google says it in the body. */
function waitAskedFor(headers: Record<string, string | undefined>, body: string): number {
  const { 'retry-after-ms': ms, 'retry-after': after } = headers;
  if (ms && Number(ms) >= 0) return Number(ms) / 1000;
  // Google rounds it down.
  if (!after) return Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) + 1;
  return Number.isNaN(Number(after)) ? Math.max(0, (Date.parse(after) - Date.now()) / 1000) : Number(after);
}

function kindOf(status = 0, words: string, codes: readonly string[]): ModelFault['kind'] {
  if (status === 401 || status === 403) return 'auth_error';
  // A spent quota has the status of a rate limit, and no wait will end it.
  if (words.includes('insufficient_quota')) return 'auth_error';
  if (status === 429) return 'rate_limited';
  if (status === 408 || status >= 500 || codes.some((code) => LOST.test(code))) return 'overloaded';
  if (status === 413 || TOO_LONG.test(words)) return 'context_length_exceeded';
  if (/content_(?:filter|policy)/.test(words)) return 'content_filtered';
  if (status >= 300) return 'invalid_request';
  if (/rate.limit/i.test(words)) return 'rate_limited';
  return /overloaded|server_error|api_error|without a finish reason/i.test(words) ? 'overloaded' : 'unknown';
}

function codesOf(failure: { code?: unknown; cause?: unknown }): string[] {
  return [String(failure.code), ...(failure.cause ? codesOf(Object(failure.cause)) : [])];
}
