import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Refusal } from '../../src/diagnostics/diagnostic.ts';
import { listReleases } from '../../src/kernel/distribution/releases.ts';
import { Server } from '../../src/kernel/distribution/server.ts';
import { startForge } from './forge.ts';

type Answer = readonly [status: number, headers?: Record<string, string>, body?: string];

const codeOf = (failure: unknown) =>
  failure instanceof Refusal ? failure.diagnostics[0]?.code : Promise.reject(failure);

/** The number of releases, or the code of the refusal, when these answers come first. */
async function listAfter(answers: readonly Answer[], GITHUB_TOKEN?: string, notify = (_line: string) => {}) {
  const forge = await startForge();
  forge.publish('1.0.0');
  for (const [status, headers, body] of answers)
    forge.mishaps.push((_, response) => response.writeHead(status, headers).end(body));
  const env = { REINS_GITHUB_API: forge.url, GITHUB_TOKEN };
  const distribution = { lockFile: '', locked: new Map(), devOverrides: new Map(), mirrors: [], env };
  return listReleases('github.com/org/tool', distribution, notify).then(({ releases }) => releases.length, codeOf);
}

const inSeconds = (seconds: number) => String(Math.floor(Date.now() / 1000) + seconds);
const times = (count: number, answer: Answer) => Array.from({ length: count }, () => answer);

test.each<[string, Answer[], number | string]>([
  [
    'a short pause',
    [
      [429, { 'retry-after': '0' }],
      [403, { 'retry-after': '0' }],
    ],
    1,
  ],
  ['a limit that has just ended', [[429, { 'ratelimit-remaining': '0', 'ratelimit-reset': inSeconds(0) }]], 1],
  [
    "a limit that has ended by the server's clock",
    [
      [
        403,
        {
          'x-ratelimit-remaining': '0',
          'x-ratelimit-reset': inSeconds(3000),
          date: new Date(Date.now() + 3e6).toUTCString(),
        },
      ],
    ],
    1,
  ],
  [
    "the end of GitHub's list",
    [
      [200, { link: '<more>; rel="next"' }, '[{"tag_name":"v1.0.0","assets":[]},{"tag_name":"v2.0.0","assets":[]}]'],
      [422, {}, '{"message":"Only the first 1000 results are available."}'],
    ],
    2,
  ],
  ['a passing fault', [[502]], 1],
  ['a renamed repository', [[301, { location: '/repos/org/tool/releases' }]], 1],
  [
    'a spent hourly limit',
    [[403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': inSeconds(3000) }]],
    'rate_limited',
  ],
  ['pause after pause', times(3, [429, { 'retry-after': '0' }]), 'rate_limited'],
  ['a lasting fault', times(3, [500]), 'server_error'],
  ['a plain refusal', [[403]], 'not_found'],
  ['a sign-in page', [[200, {}, '<html>']], 'invalid_listing'],
  ['endless redirects', times(11, [302, { location: '/again' }]), 'too_many_redirects'],
  ['endless pages', times(100, [200, { link: '<again>; rel="next"' }, '[]']), 'too_many_releases'],
  ['a redirect that is not to HTTPS', [[302, { location: 'data:,[]' }]], 'insecure_address'],
  ['a body that is cut short', [[200, { 'content-length': '100', connection: 'close' }, '[']], 'unreachable'],
])('%s', async (_name, answers, result) => expect(await listAfter(answers)).toBe(result));

test.each([403, 429])(
  'a secondary limit with status %i and no header of its own is waited out for a minute',
  async (status) => {
    const hourly = { 'x-ratelimit-remaining': '4000', 'x-ratelimit-reset': inSeconds(3000) };
    const listing = listAfter(
      [[status, hourly, '{"message":"You have exceeded a secondary rate limit."}']],
      'a',
      (line) => {
        throw new Error(line);
      },
    );
    await expect(listing).rejects.toThrow('Waiting 60 s');
  },
);

test('a token that is refused, or that lacks single sign-on, is named as the cause', async () => {
  const answers: Answer[] = [[401], [403, { 'x-github-sso': 'required' }]];
  for (const answer of answers) {
    expect([await listAfter([answer], 'a'), await listAfter([answer])]).toEqual(['invalid_token', 'not_found']);
  }
});

test('a token that cannot be a header is refused without being sent', async () => {
  expect(await listAfter([], 'one\ntwo')).toBe('invalid_token');
});

test('a download stops at its limit', async () => {
  const { url, mishaps } = await startForge();
  mishaps.push((_, response) => response.end('x'.repeat(2000)));
  const download = new Server({ url, env: {}, notify() {} }).download('file', '*/*', 1000, () => {});
  expect(await download.catch(codeOf)).toBe('download_too_large');
});

test('HTTPS goes through the proxy, which sees no token, and plain HTTP on this machine does not', async () => {
  const asked: string[] = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    asked.push(`${url} ${headers.authorization}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const { url, mishaps } = await startForge();
  const get = (base: string, env: Record<string, string>) =>
    new Server({ url: base, token: 'dummy', env, notify() {} }).text('file', '*/*').then(({ text }) => text, codeOf);

  const secure = url.replace('http:', 'https:');
  expect(await get(secure, { HTTPS_PROXY: address })).toBe('unreachable');
  expect(await get(secure, { HTTPS_PROXY: address, NO_PROXY: '127.0.0.1' })).toBe('unreachable');
  expect(await get(secure, { HTTPS_PROXY: 'user:password@proxy' })).toBe('invalid_proxy');
  mishaps.push((_, response) => response.end('direct'));
  expect(await get(url, { HTTP_PROXY: address, HTTPS_PROXY: address })).toBe('direct');
  expect(asked).toEqual([`${new URL(url).host} undefined`]);
});
