import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Literals } from '../../src/providers/redact/literals.ts';

test('a scan finds what trying each text at each place finds, in that order', () => {
  // The hash cannot tell some of these apart.
  const unit = fc.constantFrom('a', 'A', '!', 'á', '好', '\0');
  const needles = fc.array(fc.string({ unit, minLength: 2, maxLength: 4 }));
  const property = fc.property(needles, fc.string({ unit, size: 'medium' }), (texts, start) => {
    const literals = new Literals();
    for (const text of texts) literals.add({ text });
    const haystack = `${start}.`;
    const found: [string, number][] = [];
    literals.scan(haystack, ({ text }, at) => found.push([text, at]));
    expect(found).toEqual(
      [...haystack].flatMap((_, at) => texts.filter((text) => haystack.startsWith(text, at)).map((text) => [text, at])),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
