import { expect, test } from 'vitest';
import { changed, withConfig } from './documents.ts';
import { homeWith } from './project.ts';

const PUBLISH = '{id: team.publish, command: npm publish}';
const DEPLOY = '{id: team.deploy, command: make deploy}';
const guard = (config: string) => changed({ 'python3, gate.py': 'reins, provider, guard' }, withConfig(`{${config}}`));
const LAX = guard(`rules: [${PUBLISH}]`);
const STRICT = guard(`rules: [${PUBLISH}, ${DEPLOY}]`);

function trusted(policy: string) {
  const home = homeWith({ 'app/aw.yaml': policy });
  home.trust();
  const accepts = (text: string, checkout = 'app') => {
    home.write({ [`${checkout}/aw.yaml`]: text });
    return home.isTrusted(checkout);
  };
  return { ...home, accepts };
}

test('a first rule, and further ones at the end, need no approval', () => {
  const { accepts } = trusted(guard(''));
  expect([LAX, STRICT].map((text) => accepts(text))).toEqual([true, true]);
});

const failingOpen = (text: string) => changed({ 'on_error: block': 'on_error: report' }, text);
const external = (text: string) => changed({ 'reins, provider, guard': 'guard' }, text);
const both = (change: (text: string) => string): [string, string] => [change(LAX), change(STRICT)];
const withSetting = (setting: string) => both((text) => changed({ '{rules:': `{${setting}, rules:` }, text));

test.each([
  ['a rule that only watches', LAX, changed({ 'make deploy': 'make deploy, mode: watch' }, STRICT)],
  ['a rule under a guard that only watches', ...withSetting('mode: watch')],
  ['a rule that the watch list covers', ...withSetting('watch: ["team.*"]')],
  ['a rule that comes with an exception', LAX, withSetting('exceptions: [{rule: team.publish}]')[1]],
  ['a rule that comes with another change', LAX, changed({ '[openclaw]': '[other]' }, STRICT)],
  ['a rule that comes with an edit of an old one', LAX, changed({ 'npm publish': 'npm pack' }, STRICT)],
  ['a rule for a guard that fails open', ...both(failingOpen)],
  ['a rule for a provider that is not built in', ...both(external)],
])('%s needs approval', (_name, before, after) => {
  const { accepts, choose } = trusted(before);
  expect(accepts(after)).toBe(false);
  expect(choose().trust).toMatchObject({ faults: [] });
});

test('an invalid rule is not taken up, and the trusted version stays', () => {
  const { accepts } = trusted(LAX);
  expect([guard(`rules: [${PUBLISH}, {id: empty}]`), LAX].map((text) => accepts(text))).toEqual([false, true]);
});

test('a rule that was used cannot be dropped unseen, and hooks keep it', () => {
  const { accepts, choose } = trusted(LAX);
  accepts(STRICT);
  const swapped = guard(`rules: [${PUBLISH}, {id: other, command: ls}]`);
  expect([swapped, `${LAX}# reworded\n`, LAX].map((text) => accepts(text))).toEqual([false, false, false]);
  expect(choose().trust).toMatchObject({ lastTrusted: { bytes: Buffer.from(STRICT) } });
});

test('once going back is approved, both versions are live', () => {
  const { accepts, trust } = trusted(LAX);
  accepts(STRICT);
  accepts(LAX);
  trust();
  expect([STRICT, LAX, STRICT].map((text) => accepts(text))).toEqual([true, true, true]);
});

test('a rule binds each worktree from when that worktree uses it', () => {
  const { accepts, git } = trusted(LAX);
  git('worktree', 'add', '../second');
  accepts(STRICT);
  expect([LAX, STRICT, LAX].map((text) => accepts(text, 'second'))).toEqual([true, true, false]);
});
