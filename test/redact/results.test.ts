import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../src/engine/json.ts';
import { BASE64, GITHUB_TOKEN, noise, redactorOf, UPPER } from './support.ts';

const { effects, mask, protect } = redactorOf();
const MASK = mask(GITHUB_TOKEN);

describe('mask', () => {
  test('changes every string that holds a secret, and nothing else', () => {
    const shape = (secret: string, others: Json): Json => ({
      content: [
        { type: 'text', text: `a ${secret}` },
        { type: 'resource', resource: { text: secret } },
      ],
      details: { others, [secret]: [[secret]], ['__proto__']: secret },
    });
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), (others) => {
        expect(effects(others as Json)).toEqual([]);
        expect(JSON.stringify(mask(shape(GITHUB_TOKEN, others as Json)))).toBe(
          JSON.stringify(shape(MASK, others as Json)),
        );
      }),
      { seed: 2 },
    );
  });

  test("knows a secret by its field's name", () => {
    const { SecretAccessKey } = mask({ SecretAccessKey: noise(40, BASE64) });
    expect(SecretAccessKey).toMatch(/^\[REDACTED:aws-secret-key:\w+\]$/);
    expect(mask({ name: 'DB_PASSWORD', value: noise(24) }).value).toMatch(/^\[REDACTED:secret:/);
  });

  test('leaves media alone, but not text that only claims to be media', () => {
    const data = `AAAA/AKIA${noise(16, UPPER)}/AAA`;
    const media: Json[] = [
      { type: 'image', data, mimeType: 'image/png' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data } },
      { type: 'image', file: { base64: data, type: 'image/png' } },
      { inlineData: { mimeType: 'audio/wav', data } },
      { image_url: { url: `data:image/png;base64,${data}` } },
      { stdout: data, isImage: true },
    ];
    expect(effects(media)).toEqual([]);
    expect(effects({ data })).toHaveLength(1);
    expect(mask({ type: 'image', data: GITHUB_TOKEN })).toEqual({ type: 'image', data: MASK });
  });
});

describe('protect', () => {
  test.each<[string, Json]>([
    ['a write', { file_path: 'a.txt', content: `TOKEN=${MASK}\n` }],
    ['an edit', { edits: [{ old_string: 'a', new_string: MASK }] }],
    ['a patch', `*** Begin Patch\n+${MASK}\n`],
    ['a key', { values: { [MASK]: 1 } }],
    ['shell escapes', { command: `echo ${MASK.replace(/\W/g, '\\$&')} > a` }],
    ['JSON escapes', { body: MASK.replaceAll(':', '\\u003a') }],
    ['a URL', { url: encodeURIComponent(MASK) }],
    ...['', 'a', 'ab'].map((lead): [string, Json] => ['base64', { content: btoa(lead + MASK) }]),
    ['deep nesting', JSON.parse(`${'['.repeat(3000)}"${MASK}"${']'.repeat(3000)}`)],
  ])('blocks a mask in %s', (_name, input) => {
    expect(protect(input)).toEqual([
      { type: 'block', reasonCode: 'redact.mask_written', binding: true, text: expect.stringMatching(/Edit around/) },
    ]);
  });

  test('knows the masks of an earlier launch, and lets look-alikes pass', () => {
    expect(redactorOf().protect(MASK)).toHaveLength(1);
    const foreign = redactorOf({ maskKey: 'another key' }).mask(GITHUB_TOKEN);
    expect(protect({ content: `[REDACTED] [REDACTED:github-token:0123456789] ${foreign} ${GITHUB_TOKEN}` })).toEqual(
      [],
    );
  });
});
