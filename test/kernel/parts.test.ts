import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Policy } from '../../src/config/agent/model.ts';
import { EventBus } from '../../src/kernel/bus.ts';
import { rule } from '../../src/kernel/gate/policy.ts';
import { Secrets } from '../../src/kernel/secrets.ts';
import { KEY } from './support.ts';

test('a secret is masked wherever a stream is cut, and no other text is lost', () => {
  const secrets = new Secrets();
  secrets.add([KEY]);
  const pieces = fc.array(fc.oneof(fc.string(), fc.constant(KEY), fc.constant(KEY.slice(0, 9))));
  const property = fc.property(pieces, fc.integer({ min: 1, max: 30 }), (parts, size) => {
    const text = `${parts.join('')}\n`;
    let shown = '';
    const write = secrets.stream((piece) => (shown += piece));
    for (let at = 0; at < text.length; at += size) write(text.slice(at, at + size));
    expect(shown).toBe(secrets.hide(text));
    expect(shown).not.toContain(KEY);
  });
  fc.assert(property, { seed: 1 });
});

test('a key that is a plain word garbles no result, and is still kept out of errors', () => {
  const secrets = new Secrets();
  secrets.add(['none']);
  expect(secrets.hide('display: none')).toBe('display: none');
  expect(secrets.hideAll('Bad key "none", nonetheless.')).toMatch(/^Bad key "\[REDACTED\S+", nonetheless\.$/);
});

test('the order of the policies never matters', () => {
  const subject = { provider: 'p', operation_name: 't', kind: 'resource', risk: 'low' } as const;
  const matches = [
    { toolName: 't' },
    { provider: 'p', risk: 'low', kind: 'resource' },
    { provider: 'p' },
    { risk: 'low' },
    {},
  ];
  const policies = [...matches, { toolName: 't', provider: 'other' }].map(
    (match, at) => ({ name: `${at}`, match }) as Policy,
  );
  const property = fc.property(fc.shuffledSubarray(policies), (some) => {
    const best = policies.slice(0, matches.length).find((policy) => some.includes(policy));
    expect(rule(some, subject).policy).toBe(best);
  });
  fc.assert(property, { seed: 1 });
});

test('a subscriber that falls behind is closed and told, and may subscribe again', async () => {
  const [overflows, heard]: [string[], string[]] = [[], []];
  const bus = new EventBus((name) => overflows.push(name));
  const drained = () => bus.drained(undefined, new AbortController().signal);
  const subscriber: Parameters<EventBus['subscribe']>[0] = {
    name: 'slow',
    bound: 2,
    deliver: async (events) => heard.push(...events.map(({ topic }) => topic)),
  };
  bus.subscribe(subscriber, ['a.*', 'b']);
  for (const topic of ['a.1', 'ab', 'b.1', 'b']) bus.publish(topic, {});
  await drained();
  for (const topic of ['a.2', 'a.3', 'a.4', 'a.5']) bus.publish(topic, {});
  await drained();
  bus.subscribe(subscriber, ['b']);
  bus.publish('b', {});
  await drained();
  expect([overflows, heard]).toEqual([['slow'], ['a.1', 'b', 'bus.closed', 'b']]);
});
