// Each way in, on a large input and on one ten times as large. Start-up counts in both, so a ratio over 12 means that
// the time grows faster than the job.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { AuditWriter } from '../src/audit/writer.ts';
import { preparePlace } from '../src/daemon/place.ts';
import { packageFile } from '../src/process/installation.ts';
import { REINS } from '../test/support/command.ts';
import { policyOf, providerOf } from '../test/support/policy.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { commandNumber, numbered, postToolUse, preToolUse } from './commands.ts';
import { startFleet } from './fleet.ts';
import { execute, type Figure, race } from './measure.ts';
import { moduleCall, pluginAt } from './plugin.ts';
import { atSite, type Site } from './site.ts';

/** The smaller size, and what makes the work ready for a size. */
type Cases = Record<string, readonly [size: number, prepare: (size: number) => () => unknown]>;

const ruleNumber = (n: number) => ({ id: `rule-${n}`, command: `tool${n} destroy`, reason: 'It cannot be undone.' });
const policyWithRules = (count: number, daemon?: object) => {
  const rules = Array.from({ length: count }, (_, n) => ruleNumber(n));
  return policyOf({ daemon, providers: { guard: providerOf(['reins', 'provider', 'guard'], { rules }) } });
};

function verbCases(site: Site): Cases {
  const reins = (args: string[], input?: string, accepted?: number[]) => () =>
    execute([...REINS, ...args], site, input, accepted);
  const withRules = (args: (file: string) => string[]) =>
    [
      200,
      (count: number) => {
        writeFiles(site.home, { [`rules-${count}.json`]: policyWithRules(count) });
        return reins(args(join(site.home, `rules-${count}.json`)));
      },
    ] as const;
  const stores = new Set<string>();
  const withRows = (...args: string[]) =>
    [
      5000,
      (count: number) => {
        const stateDir = join(site.home, `rows-${count}`);
        if (!stores.has(stateDir)) fillAudit(stateDir, count);
        stores.add(stateDir);
        writeFiles(site.home, { [`rows-${count}.json`]: policyOf({ daemon: { state_dir: stateDir } }) });
        return reins(['audit', ...args, '--config', `${stateDir}.json`]);
      },
    ] as const;
  const checkLine = (n: number) => `${JSON.stringify({ tool: 'bash', input: { command: commandNumber(n) } })}\n`;
  return {
    'check, lines': [1000, (count) => reins(['check', '--json'], numbered(count, checkLine), [1])],
    'check, rules': withRules((file) => ['check', '--config', file, 'ls']),
    'admit, rules': withRules((file) => ['admit', file]),
    'trust, rules': withRules((file) => ['trust', file]),
    'hook --print, rules': withRules((file) => ['hook', 'claude', '--print', '--config', file]),
    'audit, the newest of rows': withRows(),
    'audit --json, rows': withRows('--json'),
    'audit verify, rows': withRows('verify'),
    'install and uninstall, settings': [
      2000,
      (count) => () => {
        const allow = Array.from({ length: count }, (_, n) => `Bash(tool${n}:*)`);
        writeFiles(site.home, { '.gemini/settings.json': JSON.stringify({ tools: { allow } }, null, 2) });
        for (const verb of ['install', 'uninstall']) reins([verb, 'gemini'])();
      },
    ],
  };
}

function fillAudit(stateDir: string, rows: number): void {
  preparePlace({ stateDir, endpoint: join(stateDir, 'socket'), endpointIsExplicit: false, startup: 'on_demand' });
  const audit = new AuditWriter(stateDir);
  for (let n = 0; n < rows; n++) audit.append({ event: 'tool.before', verdict: 'allowed', tool: 'Bash', call: `${n}` });
  audit.close();
}

function hookCases(site: Site): Cases {
  // The default policy, with time enough that a slow case gives its figure and not a denial.
  site.reins(['init', 'claude']);
  writeFiles(site.cwd, {
    'aw.yaml': readFileSync(join(site.cwd, 'aw.yaml'), 'utf8').replaceAll('_ms: 3000', '_ms: 20000'),
  });
  site.reins(['trust']);
  const relay = site.reins(['hook', 'claude', '--print']).trim();
  const ask = pluginAt(site);
  const byRelay = (payload: string) => () => assert.equal(execute(['/bin/sh', '-c', relay], site, payload), '{}\n');
  const byPlugin = (verdict: string, fields: object) => async () =>
    assert.equal((await ask({ ...moduleCall(site.cwd, 0, 'plugin'), ...fields })).verdict, verdict);
  const before = (tool_name: string, tool_input: object) =>
    byRelay(JSON.stringify({ ...JSON.parse(preToolUse(site.cwd, 0)), tool_name, tool_input }));
  const log = (lines: number) => numbered(lines, (n) => `12:00:${n % 60} INFO  worker-${n} résumé 完了 in ${n} ms\n`);
  const result = (value: unknown) => ({ hook: 'tool.result', outcome: { result: value } });
  const secretLine = (n: number) => `TOKEN_${n}=ghp_${'a1B2c3D4e5F6'.repeat(2)}${String(n).padStart(12, 'x7Y')}\n`;
  return {
    'relay, commands in a script': [
      300,
      (count) => before('Bash', { command: numbered(count, (n) => `${commandNumber(8 * n + 2)}\n`) }),
    ],
    'relay, arguments of rm': [
      1000,
      (count) => before('Bash', { command: `rm -f ${numbered(count, (n) => `out/${n}.o `)}` }),
    ],
    'relay, lines of a written file': [10_000, (count) => before('Write', { file_path: 'a.log', content: log(count) })],
    'relay, lines of a log': [10_000, (count) => byRelay(postToolUse(site.cwd, log(count)))],
    'plugin, lines of a log': [10_000, (count) => byPlugin('allowed', result({ stdout: log(count) }))],
    'plugin, secrets in a result': [
      2000,
      (count) => byPlugin('redacted', result({ stdout: numbered(count, secretLine) })),
    ],
    'plugin, records in a result': [
      3000,
      (count) => byPlugin('allowed', result(Array.from({ length: count }, (_, id) => ({ id, name: `item ${id}` })))),
    ],
  };
}

async function libraryCases(): Promise<Cases> {
  const library: typeof import('../src/index.ts') = await import(pathToFileURL(packageFile('dist/esm/index.js')).href);
  const check = (document: string) => async () => assert.deepEqual(await library.validate(document), []);
  return { 'validate in a program, rules': [200, (count) => check(policyWithRules(count))] };
}

async function measure(cases: Cases): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, [size, prepare]] of Object.entries(cases)) {
    const timed = (work: () => unknown) => async () => void (await work());
    const { one, ten } = await race(
      { one: timed(prepare(size)), ten: timed(prepare(10 * size)) },
      { rounds: 3, warmUp: 1 },
    );
    const ratio = { of: `times ${size}`, value: ten / one, atMost: 12 };
    figures.push({ name: `${name}: ${10 * size}`, ms: ten, ratio });
  }
  return figures;
}

export function growth(): Promise<Figure[]> {
  return atSite(async (site) => {
    const figures = [...(await measure(verbCases(site))), ...(await measure(hookCases(site)))];
    const fleet = await startFleet(site, 'fleet', 1);
    let namespaces = 0;
    const entries = (count: number) =>
      Object.fromEntries(Array.from({ length: count }, (_, n) => [`skill${n}`, { enabled: true }]));
    const apiCases: Cases = {
      'POST /apply, Agents': [100, (count) => () => fleet.apply(`space-${namespaces++}`, count)],
      'POST /agents/validate, entries': [500, (count) => () => fleet.validate({ skills: { entries: entries(count) } })],
    };
    return [...figures, ...(await measure({ ...apiCases, ...(await libraryCases()) }).finally(fleet.stop))];
  });
}
