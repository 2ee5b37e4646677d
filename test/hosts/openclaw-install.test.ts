import fc from 'fast-check';
import JSON5 from 'json5';
import { expect, test } from 'vitest';
import { ownKey } from '../../src/hosts/install/json-edit.ts';
import { installer } from '../../src/hosts/openclaw/install.ts';
import { editJson5 } from '../../src/hosts/openclaw/json5-edit.ts';

const folder = '/state/reins/doors/openclaw-installed';
const place = { directory: '/', projectRoot: '/', env: { HOME: '/nowhere' } };
const [edit] = installer.forUser({ ...place, folder, relay: { closed: '', open: '' } }).edits;
if (!edit) throw new Error('The installer edits nothing.');

const CONFIG = `// It's mine: "all of it"
{
  gateway: { port: 18789, auth: { token: 'it\\'s // no "comment"' } }, /* a: 'b' */
  tools: {
    codeMode: true, // for now
    toolSearch: true,
  },
  plugins: {
    allow: ['own'],
  },
}
`;

test('installing keeps the comments and spelling of a JSON5 config, and can be repeated', () => {
  const installed = edit.add(CONFIG);
  expect(JSON5.parse(installed)).toMatchObject({
    tools: { codeMode: false, toolSearch: { mode: 'tools' }, exec: { notifyOnExit: false } },
    plugins: { allow: ['own', 'reins'], load: { paths: [`${folder}/plugin`] }, entries: { reins: { enabled: true } } },
  });
  expect(installed.split('\n').slice(0, 3)).toEqual(CONFIG.split('\n').slice(0, 3));
  expect(installed).toContain('codeMode: false, // for now');
  expect(edit.add(installed)).toBe(installed);
});

test.each([CONFIG, '{}', '{tools: {codeMode: false}, plugins: {allow: []}}'])(
  'uninstalling gives each setting back, even after OpenClaw has rewritten the file',
  (config) => {
    const rewritten = JSON.stringify(JSON5.parse(edit.add(config)), null, 2);
    expect(JSON5.parse(edit.remove(rewritten) ?? '')).toEqual(JSON5.parse(config));
    expect(JSON5.parse(edit.remove(edit.add(config)) ?? '')).toEqual(JSON5.parse(config));
    expect(edit.remove(config)).toBe(config);
  },
);

test('a config that is broken, or that shuts plugins out, is refused', () => {
  expect(() => edit.add('{gateway: ')).toThrow('not valid JSON5');
  expect(() => edit.add('{plugins: {enabled: false}}')).toThrow('plugins.enabled');
});

test('an edit of JSON5 changes its own key and nothing else', () => {
  const words = fc.string({ unit: fc.constantFrom(...`a1é'"\\/*: \n$_`) });
  const values = fc.oneof(words, fc.integer(), fc.array(words), fc.dictionary(words, words, { noNullPrototype: true }));
  const property = fc.property(fc.dictionary(words, values, { noNullPrototype: true }), (config) => {
    const text = JSON5.stringify(config, null, 2);
    expect(editJson5(text, 'file', [], 'add')).toBe(text);
    expect(JSON5.parse(editJson5(text, 'file', [ownKey(['new'], 1)], 'add'))).toEqual({ ...config, new: 1 });
  });
  fc.assert(property, { seed: 1 });
});
