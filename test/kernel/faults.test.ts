import { expect, test } from 'vitest';
import { faultOf } from '../../src/kernel/builtins/models/faults.ts';

const RETRY_INFO = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '34s' };

test.each([
  [{ 'retry-after': '7' }, '', 7],
  [{ 'retry-after': '1', 'retry-after-ms': '250' }, '', 0.25],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, '', 0],
  [{}, JSON.stringify({ error: { details: [RETRY_INFO] } }, null, 2), 34],
  [{ 'retry-after': 'soon', 'retry-after-ms': '-1' }, '', undefined],
  [{}, '', undefined],
])('the wait that an API asks for: %j', (responseHeaders, responseBody, retry_after_seconds) => {
  expect(faultOf({ statusCode: 429, responseHeaders, responseBody })).toMatchObject({
    kind: 'rate_limited',
    retry_after_seconds,
  });
});
