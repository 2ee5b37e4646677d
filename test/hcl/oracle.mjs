// Reads a JSON list of texts, and prints what HashiCorp's parser makes of each.
// It has a process to itself because the library replaces globalThis.require.
import { json } from 'node:stream/consumers';
import { parse } from '@cdktn/hcl2json';

const verdicts = [];
for (const text of await json(process.stdin)) {
  try {
    verdicts.push({ value: await parse('x.hcl', text) });
  } catch (failure) {
    const message = String(failure.message ?? failure);
    verdicts.push({ message, line: Number(/x\.hcl:(\d+)/.exec(message)?.[1]) });
  }
}
console.log(JSON.stringify(verdicts));
