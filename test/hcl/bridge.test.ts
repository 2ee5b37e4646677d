import { expect, test } from 'vitest';
import { decodeProviderConfig } from '../../src/config/agent/bridge.ts';
import { schemaFaults } from '../../src/config/agent/config-schema.ts';
import type { ConfigAttribute } from '../../src/config/agent/model.ts';
import { BUILTIN_SCHEMAS } from '../../src/kernel/builtins/schemas.ts';
import { agentOf, block, brief, declare } from './support.ts';

const env = { KEY: 'first-secret', DEEP: 'second-secret', PORT: '8080', EMPTY: '' };

function decode(attributes: unknown, ...items: string[]) {
  const [provider] = agentOf(declare('p') + block('provider "p"', ...items)).providers.values();
  if (!provider) throw new Error('It is declared.');
  return decodeProviderConfig(provider, { attributes }, env);
}

const object = (name: string, ...inner: ConfigAttribute[]): ConfigAttribute => ({
  name,
  type: 'object',
  object_attributes: inner,
});
const secret: ConfigAttribute = { name: 'key', type: 'string', sensitive: true };
const SCHEMA: ConfigAttribute[] = [
  { name: 's', type: 'string' },
  { name: 'n', type: 'number' },
  { name: 'b', type: 'bool' },
  { name: 'ls', type: 'list_string' },
  { name: 'ln', type: 'list_number' },
  { name: 'm', type: 'map_string' },
  { name: 'token_budget', type: 'number', default_json: '100' },
  { name: 'headers', type: 'map_string', sensitive: true },
  secret,
  object(
    'o',
    { name: 'id', type: 'string', required: true },
    object('auth', secret, { name: 'n', type: 'number', default_json: '3' }),
  ),
];

test('what is left out is its default or its zero value, at any depth', () => {
  expect(decode(SCHEMA)).toEqual({
    config: {
      s: '',
      n: 0,
      b: false,
      ls: [],
      ln: [],
      m: {},
      token_budget: 100,
      headers: {},
      key: '',
      o: { id: '', auth: { key: '', n: 3 } },
    },
    secrets: [],
    diagnostics: [],
  });
});

test('values are converted to their types, and only sensitive ones are secrets', () => {
  const { config, secrets } = decode(
    SCHEMA,
    ...[
      's = 5',
      'n = env("PORT")',
      'b = "true"',
      'ls = [1, true]',
      'ln = ["2"]',
      'm = { __proto__ = 1 }',
      'token_budget = 0',
    ],
    ...['key = env("KEY",)', 'headers = { a = env("EMPTY") }', 'o = { id = "i", "auth" : { key = env("DEEP") } }'],
  );
  expect(config).toMatchObject({ s: '5', n: 8080, b: true, ls: ['1', 'true'], ln: [2], token_budget: 0, key: env.KEY });
  expect(config?.o).toEqual({ id: 'i', auth: { key: env.DEEP, n: 3 } });
  expect(JSON.stringify(config?.m)).toBe('{"__proto__":"1"}');
  expect(secrets).toEqual([env.KEY, env.DEEP]);
});

test.each([
  '"literal"',
  '(env("KEY"))',
  '"${env("KEY")}"',
  'env("${"KEY"}")',
  'env(["KEY"]...)',
  'env("KEY", "default")',
  'env(name)',
  'true ? env("KEY") : ""',
  'null',
])('%s is not how a secret is written, at any depth', (written) => {
  const items = [`key = ${written}`, `headers = { a = ${written} }`, `o = { id = "", auth = { key = ${written} } }`];
  const { config, diagnostics } = decode(SCHEMA, ...items);
  expect(config).toBeUndefined();
  expect(brief(diagnostics)).toEqual(
    ['key', 'headers.a', 'o.auth.key'].map((path) => `literal_secret provider.p.${path}`),
  );
});

test.each([
  ['o = { id = "", auth = { ("key") = "literal" } }', 'literal_secret provider.p.o.auth'],
  ['o = [{ id = "", auth = { key = "literal" } }][0]', 'literal_secret provider.p.o'],
  ['o = { id = "", auth = { key = env("KEY"), key = env("DEEP") } }', 'duplicate_key provider.p.o'],
  ['key = env("UNSET")', 'unset_variable provider.p.key'],
  ['s = env("UNSET")', 'unset_variable provider.p.s'],
  ['o = {}', 'missing_field provider.p.o.id'],
  ['o = { id = "", extra = 1 }', 'unknown_field provider.p.o.extra'],
  ['o {}', 'wrong_form provider.p.o'],
  ['other = 1', 'unknown_field provider.p.other'],
  ['s = null', 'wrong_type provider.p.s'],
  ['s = 12345678901234567890', 'wrong_type provider.p.s'],
  ['n = "many"', 'wrong_type provider.p.n'],
  ['ls = "a"', 'wrong_type provider.p.ls'],
  ['ln = [1, "a"]', 'wrong_type provider.p.ln[1]'],
  ['m = { a = [] }', 'wrong_type provider.p.m.a'],
  ['token_budget = 1.5', 'wrong_type provider.p.token_budget'],
])('%s is refused on its line', (item, fault) => {
  const { config, diagnostics } = decode(SCHEMA, item);
  expect([config, ...brief(diagnostics)]).toEqual([undefined, fault]);
  expect(diagnostics[0]).toMatchObject({ file: 'agent.hcl', range: { start: { line: 5 } } });
});

test('a provider may have an attribute named environment beside the block', () => {
  const schema = [{ name: 'environment', type: 'string', required: true }];
  expect(decode(schema, 'environment = "prod"', 'environment { A = "b" }').config).toEqual({ environment: 'prod' });
  expect(brief(decode(schema, 'environment { A = "b" }').diagnostics)).toEqual([
    'missing_field provider.p.environment',
  ]);
});

test("an object's default is completed from those of its attributes", () => {
  const inner = object('o', { name: 'a', type: 'list_string' }, { name: 'b', type: 'bool', default_json: 'true' });
  expect(decode([{ ...inner, default_json: '{"a": ["x"]}' }]).config).toEqual({ o: { a: ['x'], b: true } });
});

const plainString = { name: 'a', type: 'string' } as const;
test.each([
  ['must be a list', undefined],
  ['needs a name', [null]],
  ['declared twice', [plainString, plainString]],
  ['one of the types', [{ name: 'a', type: 'integer' }]],
  ['true or false', [{ ...plainString, sensitive: 'yes' }]],
  ['needs object_attributes', [object('a')]],
  ['cannot have object_attributes', [{ ...plainString, object_attributes: [plainString] }]],
  ['is not JSON', [{ ...plainString, default_json: '' }]],
  ['does not fit', [{ ...plainString, default_json: '5' }]],
  ['does not fit', [{ ...plainString, default_json: 'null' }]],
  ['does not fit', [{ ...object('o', plainString), default_json: '{"b": ""}' }]],
  ['does not fit', [{ ...object('o', { ...plainString, required: true }), default_json: '{}' }]],
  ['holds a secret', [{ ...object('o', secret), default_json: '{"key": "literal"}' }]],
  ['o.key is sensitive', [object('o', { ...secret, default_json: '"literal"' })]],
  ['is reserved', [{ name: 'token_budget', type: 'string' }]],
  ['levels deep', [Array.from({ length: 10_000 }).reduce((inner: ConfigAttribute) => object('o', inner), plainString)]],
])("a provider's own schema is refused: %s", (words, attributes) => {
  const { config, diagnostics } = decode(attributes);
  expect(config).toBeUndefined();
  expect(diagnostics).toMatchObject([{ code: 'invalid_schema', message: expect.stringContaining(words) }]);
});

test("the built-ins' schemas keep the rules", () => {
  expect([...BUILTIN_SCHEMAS.values()].flatMap(schemaFaults)).toEqual([]);
});
