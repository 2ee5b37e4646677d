import { expect, test } from 'vitest';
import { faultOf } from '../../src/kernel/builtins/models/faults.ts';

const RETRY_INFO = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '34s' };

test.each([
  [{ 'retry-after': '7' }, '', 7],
  [{ 'retry-after': '1', 'retry-after-ms': '250' }, '', 0.25],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, '', 0],
  [{}, JSON.stringify({ error: { details: [RETRY_INFO] } }, null, 2), 35],
  [{ 'retry-after': 'soon', 'retry-after-ms': '-1' }, '', undefined],
  [{}, '', undefined],
])('the wait that an API asks for: %j', (responseHeaders, responseBody, retry_after_seconds) => {
  expect(faultOf({ statusCode: 429, responseHeaders, responseBody })).toMatchObject({
    kind: 'rate_limited',
    retry_after_seconds,
  });
});

test.each([
  [{ error: { code: 502, message: 'The upstream went away' } }, 'overloaded'],
  [{ error: { code: '429', message: 'Slow down' } }, 'rate_limited'],
  [{ statusCode: 400, message: "This model's maximum prompt length is 131072" }, 'context_length_exceeded'],
  [{ statusCode: 400, message: 'Please reduce the length of the messages' }, 'context_length_exceeded'],
  [{ statusCode: 400, message: 'Input is too long for requested model' }, 'context_length_exceeded'],
])('the kind of %j', (failure, kind) => {
  expect(faultOf(failure).kind).toBe(kind);
});
