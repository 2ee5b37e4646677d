import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { BASE64, noise, redactorOf } from './support.ts';

const { effects, mask, show } = redactorOf();
const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const armour = (word: string, sort = '') => `-----${word} ${sort}PRIVATE KEY-----`;
const wrapped = (sort: string, body: string) =>
  [armour('BEGIN', sort), ...(body.match(/.{1,70}/g) ?? []), armour('END', sort), ''].join('\n');

const KEYS = Object.entries({
  'PKCS #8': rsa.privateKey.export({ type: 'pkcs8', format: 'pem' }),
  'encrypted PKCS #1': rsa.privateKey.export({ type: 'pkcs1', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'a' }),
  EC: generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }),
  Ed25519: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  OpenSSH: wrapped('OPENSSH ', `${noise(357, BASE64)}=`),
}).map(([name, pem]) => [name, String(pem)]);

const eachLine = (change: (line: string, at: number) => string) => (pem: string) =>
  pem.split('\n').map(change).join('\n');

const FORMS: [string, (pem: string) => string][] = [
  ['as it is', (pem) => pem],
  ['with CRLF', (pem) => pem.replaceAll('\n', '\r\n')],
  ['with line numbers', eachLine((line, at) => `${String(at + 998).padStart(6)}\t${line}`)],
  ['from grep', eachLine((line, at) => `deploy/keys/server.pem:${at}:${line}`)],
  ['in a diff', eachLine((line) => `+${line}`)],
  ['in code', eachLine((line) => `  "${line}\\n" +`)],
  ['in JSON', (pem) => JSON.stringify({ private_key: pem }).replaceAll('/', '\\/')],
  ['in JSON twice', (pem) => JSON.stringify(JSON.stringify(pem))],
  ['on one line', (pem) => pem.replaceAll('\n', ' ')],
  ['cut off at the end', (pem) => pem.slice(0, pem.indexOf('\n-----END') - 1)],
  ['cut off at the start', (pem) => pem.slice(pem.indexOf('\n'))],
];

describe.each(KEYS)('a key in %s', (_name, pem) => {
  const lines = pem.split('\n').filter((line) => /^[\w+/=]{12,}$/.test(line));

  test.each(FORMS)('%s', (_form, print) => {
    const text = `Before\n${print(pem)}\nAfter that, ordinary words.`;
    const masked = mask(text);
    const pieces = lines.flatMap((line) => line.match(/[A-Za-z0-9]{8}/g) ?? []);
    expect(pieces.filter((piece) => masked.includes(piece))).toEqual([]);
    expect(masked.split('\n')).toHaveLength(text.split('\n').length);
    expect(masked).toMatch(/^Before\n.*\nAfter that, ordinary words\.$/s);
    expect(effects(masked)).toEqual([]);
  });
});

test('only the lines of the key change', () => {
  const key = wrapped('', `${noise(74)}==`);
  const shape = `${armour('BEGIN')}\n<private-key>\n<private-key>\n${armour('END')}\n`;
  for (const print of [eachLine((line, at) => `${at + 1000}: ${line}`), eachLine((line) => `+${line}`)]) {
    expect(show(print(key))).toBe(print(shape));
  }
  expect(mask({ lines: key.split('\n') }).lines).toEqual(mask(key).split('\n'));
  expect(show(`client-key-data: ${btoa(key)}`)).toBe('client-key-data: <private-key>');
});

test('a PuTTY key keeps its public part', () => {
  const head = `Public-Lines: 1\n${noise(64)}\nPrivate-Lines: 1\n`;
  expect(show(`${head}${noise(48)}\nPrivate-MAC: 0a1b`)).toBe(`${head}<private-key>\nPrivate-MAC: 0a1b`);
});

test.each([
  String(rsa.publicKey.export({ type: 'spki', format: 'pem' })),
  `const pem = "${armour('BEGIN')}\\n" +\n  base64EncodedPkcs8KeyString +\n  "\\n${armour('END')}";`,
  `if (text.startsWith('${armour('BEGIN')}')) return parseAndValidateTheEncryptedPrivateKeyInformation(text);`,
  `${armour('BEGIN')}\n...\nYOUR_KEY_HERE\n${armour('END')}`,
])('what is no private key stays: case %#', (text) => {
  expect(effects(text)).toEqual([]);
});
