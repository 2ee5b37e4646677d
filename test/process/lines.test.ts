import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eachLine } from '../../src/process/lines.ts';

test('a line of JSON stays whole, whatever it holds and wherever its bytes are cut', async () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n', '\r', '\u2028', '\u2029') }));
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 9 }), async (sent, step) => {
    const bytes = Buffer.from(sent.map((text) => `${JSON.stringify(text)}\n`).join(''));
    const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, n) =>
      bytes.subarray(n * step, (n + 1) * step),
    );
    const read = [];
    for await (const line of eachLine(Readable.from(chunks))) read.push(JSON.parse(line));
    expect(read).toEqual(sent);
  });
  await fc.assert(property, { seed: 1 });
});
