import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkRedactConfig } from '../../src/providers/redact/config.ts';
import { loadMaskKey } from '../../src/providers/redact/key.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { ALNUM, HEX, noise, redactorOf } from './support.ts';

const secret = (seed: number) => noise(28, ALNUM, seed);

function project(files: Record<string, string>) {
  const folder = scratchFolder({ '.git/HEAD': '', ...files });
  return { folder, ...redactorOf({ directory: folder, projectRoot: folder }) };
}

describe("the launch's environment", () => {
  test.each([
    ['SERVICE_TOKEN', noise(40, HEX)],
    ['PGPASSWORD', 'hunter2'],
    ['MYSQL_PWD', 'correct horse battery'],
    ['clientSecret', 'plain-words-only'],
    ['MAPS_KEY', noise(24)],
    ['DB_PASS', '$uperSecret'],
    ['VAULT_SECRET_ID', noise(32, HEX)],
    ['SIGNING_KEY', `/${noise(39)}`],
    ['ALERT_WEBHOOK_URL', `https://example.com/hook/${noise(24)}`],
  ])('%s is secret', (name, value) => {
    expect(redactorOf({ env: { [name]: value } }).show(`got ${value}.`)).toBe(`got <${name}>.`);
  });

  test.each([
    ['PWD', '/home/user/project'],
    ['OLDPWD', '/home/user/old'],
    ['SSH_AUTH_SOCK', `/tmp/ssh-${noise(12)}/agent.1`],
    ['GOOGLE_APPLICATION_CREDENTIALS', '/home/user/key.json'],
    ['GIT_AUTHOR_NAME', 'Some Name'],
    ['NODE_ENV', 'development'],
    ['TOKENIZERS_PARALLELISM', 'parallel-always'],
    ['MAX_TOKENS', '128000'],
    ['USE_PASSWORD', 'true'],
    ['TOKEN_URL', 'https://example.com/token'],
    ['CACHE_KEY', noise(40, HEX)],
    ['SORT_KEY', 'created_at_desc'],
    ['API_KEY', 'your-api-key-here'],
    ['DB_PASSWORD', 'changeme'],
    ['APP_SECRET', '${OTHER_SECRET}'],
    ['NEXT_PUBLIC_MAPS_KEY', noise(24)],
    ['TERM_SESSION_ID', noise(24)],
  ])('%s is ordinary', (name, value) => {
    expect(redactorOf({ env: { [name]: value } }).effects(`${name}=${value}`)).toEqual([]);
  });

  test('a value is found however a program prints it', () => {
    const value = 'a"b$c d/e\\f\'g-1234';
    const { show } = redactorOf({ env: { PASSWORD: value } });
    const quoted = execFileSync('bash', ['--norc', '-c', 'declare -p PASSWORD'], {
      env: { PASSWORD: value },
      encoding: 'utf8',
    });
    expect(show(quoted)).toBe('declare -x PASSWORD="<PASSWORD>"\n');
    expect(show(JSON.stringify([value]))).toBe('["<PASSWORD>"]');
    expect(show(`${encodeURIComponent(value)} ${btoa(value)}`)).toBe('<PASSWORD> <PASSWORD>');
    for (const user of ['a', 'ab', 'abc']) expect(show(btoa(`${user}:${value}\n`))).toMatch(/^.{0,8}<PASSWORD>.{0,4}$/);
  });

  test('a common word is masked only after its name', () => {
    const { show } = redactorOf({ env: { DB_PASSWORD: 'postgres' } });
    expect(show('image: postgres\nDB_PASSWORD=postgres')).toBe('image: postgres\nDB_PASSWORD=<DB_PASSWORD>');
  });

  test("a URL's password is secret alone too, and the rest is not", () => {
    const { show } = redactorOf({ env: { DB: 'mysql://app:s3%40cret9@db/app' } });
    expect(show('s3@cret9 mysql://app:s3%40cret9@db/app')).toBe('<DB> mysql://app:<DB>@db/app');
  });

  test('values that overlap or span lines leave nothing, and keep the lines', () => {
    const env = { A_TOKEN: secret(1) + secret(2), B_TOKEN: secret(2) + secret(3), C_TOKEN: `${secret(4)}\nend` };
    const { show } = redactorOf({ env });
    expect(show(secret(1) + secret(2) + secret(3))).toBe('<A_TOKEN>');
    expect(show(`${secret(4)}\nend\n2: ${secret(4)}`)).toBe('<C_TOKEN>\n<C_TOKEN>\n2: <C_TOKEN>');
  });

  test('the config overrules the name', () => {
    const config = { secret_variables: ['PLAIN'], public_variables: ['DEMO_TOKEN'] };
    const { show } = redactorOf({ env: { PLAIN: 'ordinary', DEMO_TOKEN: 'open-to-all-1' } }, config);
    expect(show('ordinary open-to-all-1')).toBe('<PLAIN> open-to-all-1');
    expect(checkRedactConfig(config)).toEqual([]);
    expect(checkRedactConfig({ secret_variable: [], public_variables: ['a b'] })).toHaveLength(2);
  });
});

describe('.env files', () => {
  test.each([
    'A_TOKEN=%\n',
    '\ufeffA_TOKEN=%\r\nB=1\r\n',
    'not a setting\n\n  export A_TOKEN = "%"  # a comment',
    "A_TOKEN='%'",
    '# A_TOKEN=%\nA_TOKEN=',
    'A_TOKEN=%\nA_TOKEN=later',
  ])('%j is read', (text) => {
    expect(project({ '.env': text.replace('%', secret(0)) }).show(secret(0))).toBe('<A_TOKEN>');
  });

  test("are the project's own, and not its templates or its libraries'", () => {
    const names = ['.env.local', 'apps/web/.env', 'prod.env', '.env.example', 'node_modules/a/.env'];
    const { show } = project(Object.fromEntries(names.map((name, at) => [name, `ANY=${secret(at)}\nPORT=3000`])));
    expect(names.map((_, at) => show(secret(at)))).toEqual(['<ANY>', '<ANY>', '<ANY>', secret(3), secret(4)]);
    expect(show('PORT=3000')).toBe('PORT=3000');
  });

  test('are read again when they appear or change, and an old value stays secret', () => {
    const { folder, show } = project({});
    for (const seed of [1, 2]) {
      expect(show(secret(seed))).toBe(secret(seed));
      writeFiles(folder, { '.env': `A_TOKEN=${secret(seed)}` });
      expect(show(secret(seed))).toBe('<A_TOKEN>');
    }
    rmSync(join(folder, '.env'));
    expect(show(secret(1))).toBe('<A_TOKEN>');
  });

  test('a pipe or a folder of that name is passed over', () => {
    const { folder, effects } = project({});
    execFileSync('mkfifo', [join(folder, '.env')]);
    mkdirSync(join(folder, '.env.d'));
    expect(effects('hello')).toEqual([]);
  });
});

test('the mask key is made once, for its owner only', () => {
  const state = join(scratchFolder(), 'state');
  const key = loadMaskKey(state);
  expect(loadMaskKey(state)).toBe(key);
  expect(loadMaskKey(scratchFolder())).not.toBe(key);
  expect(readdirSync(state)).toEqual(['mask.key']);
  expect([state, join(state, 'mask.key')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});
