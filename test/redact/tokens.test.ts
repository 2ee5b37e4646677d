import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { FORMATS } from '../../src/providers/redact/formats.ts';
import { ALNUM, BASE64, GITHUB_TOKEN, HEX, noise, redactorOf, UPPER, URL_SAFE } from './support.ts';

const { effects, mask, show } = redactorOf();
const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const digits = (length: number) => noise(length, '0123456789');

/** The kind, the fixed start, and the rest as its issuer makes it. */
const TOKENS: [string, string, (seed: number) => string][] = [
  ['github-token', 'gho_', (seed) => noise(36, ALNUM, seed)],
  ['github-token', 'github_pat_', (seed) => `${noise(22)}_${noise(59, ALNUM, seed)}`],
  ['gitlab-token', 'glpat-', (seed) => noise(20, URL_SAFE, seed)],
  ['gitlab-token', 'glpat-', (seed) => `${noise(40, URL_SAFE, seed)}.01.${noise(9, HEX)}`],
  ['npm-token', 'npm_', (seed) => noise(36, ALNUM, seed)],
  ['pypi-token', 'pypi-', (seed) => `AgEIcHlwaS5vcmc${noise(150, URL_SAFE, seed)}`],
  ['anthropic-key', 'sk-ant-', (seed) => `api03-${noise(93, URL_SAFE, seed)}AA`],
  ['openai-key', 'sk-proj-', (seed) => noise(156, URL_SAFE, seed)],
  ['api-key', 'sk-', (seed) => noise(48, ALNUM, seed)],
  ['huggingface-token', 'hf_', (seed) => noise(34, ALNUM, seed)],
  ['aws-key-id', 'AKIA', (seed) => noise(16, UPPER, seed)],
  ['google-key', 'AIza', (seed) => noise(35, URL_SAFE, seed)],
  ['google-token', '1//0', (seed) => noise(99, URL_SAFE, seed)],
  ['azure-client-secret', 'abc8Q~', (seed) => noise(34, URL_SAFE, seed)],
  ['digitalocean-token', 'dop_v1_', (seed) => noise(64, HEX, seed)],
  ['terraform-token', `${noise(14)}.atlasv1.`, (seed) => noise(67, ALNUM, seed)],
  ['vault-token', 'hvs.', (seed) => noise(95, URL_SAFE, seed)],
  ['stripe-key', 'sk_live_', (seed) => noise(24, ALNUM, seed)],
  ['twilio-key', 'SK', (seed) => noise(32, HEX, seed)],
  ['sendgrid-key', 'SG.', (seed) => `${noise(22)}.${noise(43, URL_SAFE, seed)}`],
  ['mailchimp-key', '', (seed) => `${noise(32, HEX, seed)}-us14`],
  ['slack-token', 'xoxb-', (seed) => `${digits(12)}-${digits(13)}-${noise(24, ALNUM, seed)}`],
  ['telegram-token', `${digits(10)}:AA`, (seed) => noise(33, URL_SAFE, seed)],
  ['jwt', `${encoded({ alg: 'HS256' })}.`, (seed) => `${encoded({ sub: seed })}.${noise(43, URL_SAFE, seed)}`],
];

test.each(TOKENS)('a %s is masked whole, wherever it stands', (kind, start, rest) => {
  const before = fc.constantFrom('', ' ', 'A=', '"', '好', 'a\n', 'a\\n', 'a%3D', '\\u003d', '\x1b[1;31m', '/');
  const after = fc.constantFrom('', ' b', '"', '\r\n', '\\n', '&b=1', '. Next', '\x1b[0m');
  fc.assert(
    fc.property(before, fc.nat(), after, (left, seed, right) => {
      const text = left + start + rest(seed) + right;
      expect(show(text)).toBe(`${left}<${kind}>${right}`);
      expect(effects(mask(text))).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

describe('beside a name or in an address', () => {
  const password = `${noise(14)}!`;
  test.each([
    ['aws_secret_access_key = %', noise(40, BASE64), 'aws-secret-key'],
    ['{"SecretAccessKey": "%"}', noise(40, BASE64), 'aws-secret-key'],
    ['{\\"client_secret\\":\\"%\\"}', noise(32), 'secret'],
    ['apiKey: "%"', noise(32, HEX), 'secret'],
    ['> X-Api-Key: %', noise(32, HEX), 'secret'],
    ['secret_key_base: %', noise(128, HEX), 'secret'],
    ['APP_KEY=base64:%', `${noise(43, BASE64)}=`, 'secret'],
    ['    token: %', noise(40), 'secret'],
    ['{"auth":"%"}', btoa(`deploy:${noise(20)}`), 'secret'],
    ['- name: DB_PASSWORD\n  value: %', noise(20), 'secret'],
    ['{"name":"API_KEY","value":"%"}', noise(24), 'secret'],
    ['<password>%</password>', noise(20), 'secret'],
    ['login me\n  password %', noise(24), 'secret'],
    ['exporter --password % --port 1', noise(18), 'secret'],
    ['env["API_KEY"] = "%"', noise(24), 'secret'],
    ['DB_PASS=%', `7${noise(9)}!#${noise(7)}`, 'secret'],
    ["SECRET_KEY = '%'", `${noise(24)}(&=${noise(23)}`, 'secret'],
    ['"auth": "https://example.com/?api_key=%&a=1"', noise(24), 'secret'],
    ['curl -u % https://example.com', `admin:${noise(20)}`, 'basic-credentials'],
    ['DD_API_KEY=%', noise(32, HEX), 'secret'],
    ['//registry.example.com/:_authToken=%', noise(36), 'secret'],
    ['> Authorization: Bearer %', noise(40), 'bearer-token'],
    ['Authorization: Bearer %', `sk-ant-${'api03'}-${'a'.repeat(95)}`, 'anthropic-key'],
    ['Authorization: Basic %', btoa(`me:${password}`), 'basic-credentials'],
    ['AccountName=a;AccountKey=%;Suffix=b', `${noise(86, BASE64)}==`, 'azure-key'],
    ['https://hooks.slack.com/services/%', `T${noise(10, UPPER)}/B${noise(10, UPPER)}/${noise(24)}`, 'slack-webhook'],
    ['postgres://app:%@db.internal:5432/app', password, 'password'],
    ['redis://:%@[::1]', 'hunter2', 'password'],
    ['https://me:%@example.com/a@b', 'p@ss#1', 'password'],
    ['mongodb+srv://app:%@example.com/app', 'ab/cd+ef', 'password'],
    ['"amqp:\\/\\/app:%@example.com"', password, 'password'],
    ['jdbc:mysql://db/app?user=app&password=%&ssl=1', password, 'password'],
    ['Server=db;User Id=app;Password=%;', password, 'password'],
    ['https://x-access-token:%@example.com/a.git', GITHUB_TOKEN, 'github-token'],
  ])('%s', (template, secret, kind) => {
    expect(show(template.replace('%', secret))).toBe(template.replace('%', `<${kind}>`));
    expect(effects(mask(template.replace('%', secret)))).toEqual([]);
  });
});

test.each([
  [20, ALNUM],
  [32, URL_SAFE],
  [32, ALNUM.slice(26)],
])('99 in 100 random values of %i from %s are masked after a telling name', (length, alphabet) => {
  const lines = Array.from({ length: 2000 }, (_, seed) => `api_key: ${noise(length, alphabet, seed)}`);
  const missed = show(lines.join('\n'))
    .split('\n')
    .filter((line) => line !== 'api_key: <secret>');
  expect(missed.length).toBeLessThan(20);
});

test.each([
  ['HASHICORP_TOKEN=', ''],
  ['hash_secret: ', ''],
  ['DB_PASSWORD=', '(x'],
  ['api_key: "', ',https://example.com"'],
  ['SESSION_SECRET=', '****'],
  ['"PASSWORD=\\"', '\\""'],
])('a secret between %j and %j is masked', (before, after) => {
  expect(show(before + noise(31) + after)).toBe(`${before}<secret>${after}`);
});

describe('ordinary text has no effect', () => {
  test.each([
    `commit ${noise(40, HEX)}`,
    `cache_key = "${noise(64, HEX)}"`,
    `token: "${crypto.randomUUID()}"`,
    `"hashed_secret": "${noise(40, HEX)}"`,
    `"password": "$2b$10$${noise(53)}"`,
    'password: neo4jPassword, passphrase: p12Passphrase, db_pwd = this.#p12Pwd1; $password = $k8sDbPassword',
    'line.startsWith("password=")&&x1.y2(z3)',
    'curl -u k8s:${K8S_PWD_B64} localhost',
    `USDC_TOKEN=0x${noise(40, HEX)}`,
    `https://example.com/badge.svg?token=${noise(24)}`,
    `Rotate the secret ${noise(40, HEX)} introduced`,
    'passwd = HTTPPasswordMgr(); pwd = getPwdFromCfg; token = fetchV2JWTFromHTTPS3Src(a)',
    'password: "Test1234Password!", PASSWORD_FILE=/run/secrets/db_password, secret: api-tls-certificate-2024',
    'docker run -u 1000:1000 a; docker exec -u www-data:www-data-group b',
    `"integrity": "sha512-${noise(86, BASE64)}=="`,
    `"nextPageToken": "${noise(40)}"`,
    'const accessToken = await getAccessTokenForUser2(user);',
    'apiKey: process.env.OPENAI_API_KEY_V2, secret: this.config.s3.v2Key1Id',
    'class="sk-circle-bounce-delay-animation" id="task-abcdefghijklmnopqrstuvwxyzabcdefgh"',
    `ghp_${'x'.repeat(36)} sk-your-api-key-goes-here Bearer YOUR_ACCESS_TOKEN_GOES_HERE`,
    'postgres://user:password@host postgres://postgres:postgres@db mysql://root:${DB_PASSWORD}@db',
    'https://me:<token>@host https://me:$TOKEN@host https://me:****@host amqp://%s:%s@host',
    'http://localhost:5173/@vite/client http://host:8080?mail=a@example.com git@example.com:a/b.git',
    `docker://node:20-slim@sha256:${noise(64, HEX)}`,
    'if(a&&password==other){b;Password=read(c)}',
  ])('case %#', (text) => {
    expect(effects(text)).toEqual([]);
  });

  test('hashes in every usual encoding', () => {
    const hashes = Array.from({ length: 5000 }, (_, n) => createHash('sha512').update(`${n}`).digest());
    const encodings = ['hex', 'base64', 'base64url'] as const;
    expect(effects(hashes.flatMap((hash) => encodings.map((as) => hash.toString(as))).join('\n'))).toEqual([]);
  });

  test("this project's lock file, and the code of some of its libraries", () => {
    const files = ['yaml', 'commander', 'picomatch', 'vitest'].flatMap((library) => {
      const folder = packageFile(`node_modules/${library}`);
      const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
      return names.filter((name) => /\.(js|ts|md|json)$/.test(name)).map((name) => join(folder, name));
    });
    expect(files.length).toBeGreaterThan(100);
    const changed = (file: string) => effects(readFileSync(file, 'utf8')).length > 0;
    expect([packageFile('package-lock.json'), ...files].filter(changed)).toEqual([]);
  });
});

// Quadratic time on any of these would run for minutes, far past the test's limit.
test('a token is still found after a hostile run', () => {
  const armour = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`);
  const units = [...FORMATS.map(({ marks }) => `${marks[0]}-`), ...armour, 'eyJ-', 'redis://a:', 'token=', '\\/', ' '];
  for (const unit of units) {
    const run = unit.repeat(400_000 / unit.length);
    expect(show(`${armour[0]}${run} ${'. '.repeat(200)}${GITHUB_TOKEN}`).slice(-15)).toBe(' <github-token>');
  }
});
