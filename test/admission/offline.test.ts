import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import JSON5 from 'json5';
import { expect, it } from 'vitest';
import { readOpenClawConfig } from '../../src/config/openclaw/load.ts';
import { readSource } from '../../src/config/source.ts';
import { toJson } from '../../src/diagnostics/render.ts';
import { admitRequest } from '../../src/fleet/admission/offline/request.ts';
import { reins } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { CANARY, CODEX, SECRET } from './support.ts';

const FILES = {
  'openclaw.json': [
    '\uFEFF// The gateway',
    "{ agents: { defaults: { model: 'anthropic/m', }, },",
    '  gateway: { bind: "loopback" },',
    "  models: { $include: './my parts/models.json5' } }",
  ].join('\r\n'),
  'my parts/models.json5': `{\n  providers: { acme: { apiKey: '${CANARY}' } },\n}`,
};

function read(files: Record<string, string>, folder = scratchFolder(files)) {
  const file = join(folder, 'openclaw.json');
  return readOpenClawConfig(readSource(file), file, 64);
}

it('validates an openclaw.json in place: errors for a save, warnings for a deployment', async () => {
  const cwd = scratchFolder(FILES);
  const { status, stdout } = await reins(['validate', 'openclaw.json', '--compute', 'kubernetes', '--json'], { cwd });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { severity: 'error', file: 'my parts/models.json5', path: 'models.providers.acme.apiKey', line: 2, column: 32 },
    { severity: 'warning', file: 'openclaw.json', path: 'gateway.bind', line: 3, column: 20 },
  ]);
  const text = await reins(['validate', 'openclaw.json'], { cwd });
  expect(text.stderr).toContain('apiKey');
  expect(text.stderr).not.toMatch(new RegExp(`${CANARY}|gateway.bind`));
});

it('passes a file that has only warnings, and takes its variables as bound', async () => {
  const cwd = scratchFolder({ 'a.json': '{plugins: {enabled: false}, channels: {slack: {botToken: "${BOT}"}}}' });
  const { status, stdout } = await reins(['validate', 'a.json', '--compute', 'kubernetes', '--json'], { cwd });
  const codes = JSON.parse(stdout).diagnostics.map(({ code }: { code: string }) => code);
  expect([status, codes]).toEqual([0, ['no_model', 'channel_runtime', 'hooks_would_be_off']]);
});

it('prints SARIF that the published schema accepts', async () => {
  const cwd = scratchFolder({ ...FILES, 'aw.yaml': 'kind: 1' });
  const { status, stdout } = await reins(['validate', 'openclaw.json', 'aw.yaml', join(cwd, 'no.yaml'), '--sarif'], {
    cwd,
  });
  // The schema is in draft 4, which only the validator beside it still reads.
  const require = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
  const ajv = new (require('ajv'))({ schemaId: 'id', logger: false }).addMetaSchema(
    require('ajv/lib/refs/json-schema-draft-04.json'),
  );
  const log = JSON.parse(stdout);
  ajv.validate(require('./schemas/sarif-2.1.0-rtm.5.json'), log);
  expect([status, ajv.errors]).toEqual([1, null]);
  expect(log.runs[0].results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'my%20parts/models.json5' },
    region: { startLine: 2, startColumn: 32 },
  });
});

it.each([
  ['{"operation": "configuration.save"}', 0, { status: 200, diagnostics: [] }],
  [
    '{"operation": "agent.provision", "installation": {"compute": "ssh"}}',
    1,
    { status: 503, diagnostics: [{ path: '' }] },
  ],
  ['{"operation": "agent.sav"}', 1, { status: 400, diagnostics: [{ path: 'operation' }] }],
  [`{"operation": ${CANARY}`, 1, { status: 400, diagnostics: [{ code: 'syntax', line: 1 }] }],
  ['{"apiVersion": "other"}', 1, { ok: false }],
])('admits %s', async (text, status, report) => {
  const finished = await reins(['admit', 'a.json', '--json'], { cwd: scratchFolder({ 'a.json': text }) });
  expect([finished.status, JSON.parse(finished.stdout)]).toMatchObject([status, report]);
  expect(finished.stdout).not.toContain(CANARY);
});

it.each(['agent.validate', 'agent.save', 'agent.provision', 'agent.deploy'])(
  'admits %s of a Codex sign-in that Reins lacks, with a warning',
  async (operation) => {
    const requestOf = (method: string, values: object = CODEX) => ({
      ...{ operation, configuration: { values } },
      agent: { executionMode: 'dedicated', harnessAuth: { method, source: SECRET } },
    });
    const warned = async (request: object) =>
      (await admitRequest(request)).warnings?.map(({ path }) => path?.join('.'));
    expect(await warned(requestOf('api_key'))).toBeUndefined();
    expect(await warned(requestOf('codex_pat'))).toEqual(['harnessAuth.method']);
    const search = { ...CODEX, tools: { web: { search: { openaiCodex: { enabled: true } } } } };
    expect(await warned(requestOf('api_key', search))).toEqual(['tools.web.search.openaiCodex.enabled']);
    if (operation !== 'agent.deploy') return;

    const cwd = scratchFolder({ 'a.json': JSON.stringify(requestOf('oauth')) });
    const said = expect.stringContaining('would not deploy. Reins signs a Codex Harness in only with api_key.');
    expect(await reins(['admit', 'a.json'], { cwd })).toMatchObject({ status: 0, stdout: 'Admitted.\n', stderr: said });
    const { stdout } = await reins(['admit', 'a.json', '--json'], { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ status: 200, diagnostics: [], warnings: [{ message: said }] });
  },
);

it('merges includes as OpenClaw does', () => {
  const { values } = read({
    'openclaw.json': '{$include: ["a.json", "in/b.json"], list: [3], map: {c: 3}}',
    'a.json': '{list: [1], map: {a: 1, b: 1}}',
    'in/b.json': '{list: {$include: "c.json"}, map: {b: 2}}',
    'in/c.json': '[2]',
  });
  expect(values).toEqual({ list: [1, 2, 3], map: { a: 1, b: 2, c: 3 } });
});

it.each([
  ['{$include: "openclaw.json"}', 'including itself'],
  ['{$include: "none.json"}', 'no file'],
  ['{$include: 1}', 'must be a path'],
  ['{$include: "list.json", a: 1}', 'must hold a mapping'],
  [`{a: {$include: [${'"list.json",'.repeat(300)}]}}`, '256 files'],
  [`{a: ${'['.repeat(64)}${']'.repeat(64)}}`, '64 levels'],
  ['['.repeat(100_000), '64 levels'],
  ['{a: NaN}', 'finite'],
  ['{a: 1, a: 2}', 'twice'],
  ['', 'JSON5'],
  ['{a: "open', 'JSON5'],
  ['[]', 'mapping'],
])('names the cause of bad file %#', (text, cause) => {
  const { diagnostics } = read({ 'openclaw.json': text, 'list.json': '[]' });
  expect(diagnostics.map(toJson)).toMatchObject([{ line: 1, message: expect.stringContaining(cause) }]);
});

it('follows no link out of the folder', () => {
  const folder = scratchFolder({ 'in/openclaw.json': '{$include: "link"}', 'inner.json': '{}' });
  symlinkSync('../inner.json', join(folder, 'in/link'));
  expect(read({}, join(folder, 'in')).diagnostics[0]?.message).toContain('inside');
});

it("reads what OpenClaw's parser reads", () => {
  const property = fc.property(
    fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue({ stringUnit: 'binary' })),
    (value) => {
      const text = JSON5.stringify(value, null, 1);
      expect(JSON.stringify(readOpenClawConfig(Buffer.from(text), 'a.json', 64).values)).toBe(
        JSON.stringify(JSON5.parse(text)),
      );
    },
  );
  fc.assert(property, { seed: 6, numRuns: 60 });
});
