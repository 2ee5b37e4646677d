import { hash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { openDatabase } from '../../src/audit/database.ts';
import { AuditWriter, type NewEntry } from '../../src/audit/writer.ts';

const AGENTS = ['claude', 'claude', 'codex', 'gemini', 'opencode'];
const PROJECTS = ['storefront', 'billing-api', 'infra', 'docs-site', 'mobile-app', 'data-pipeline'];
const TOOLS = ['Bash', 'Bash', 'Bash', 'Read', 'Read', 'Edit', 'Write', 'Grep', 'WebFetch'];
const RULES = [
  'git.reset-hard',
  'credentials.read',
  'git.force-push',
  'delete.outside-project',
  'download.run',
  'database.drop',
];
const SESSION_CALLS = 100;
const SESSIONS_AT_ONCE = 4;

/** Made-up work, the same each time: calls and their results, from sessions that overlap. */
export function* sampleEntries(timeOf: (row: number) => number): Generator<NewEntry> {
  let seed = 7;
  const random = () => {
    seed = (seed * 48_271) % 0x7fffffff;
    return seed / 0x7fffffff;
  };
  const among = (names: readonly string[], share = random()) => names[Math.floor(share * names.length)];
  const step = (id: string, provider: string, micros: number, more?: object) => ({
    id,
    provider,
    status: 'ok',
    micros,
    ...more,
  });
  const revision = hash('sha256', 'sample');

  for (let call = 0, row = 0; ; call++) {
    const number =
      SESSIONS_AT_ONCE * Math.floor(call / SESSION_CALLS / SESSIONS_AT_ONCE) + Math.floor(random() * SESSIONS_AT_ONCE);
    const [agent, project] = [AGENTS[number % AGENTS.length], `/srv/${PROJECTS[number % PROJECTS.length]}`];
    const [luck, micros] = [random(), Math.round(160 + 200 * random() + 900 * random() ** 12)];
    const rule = luck < 0.05 ? among(RULES, random() ** 2) : undefined;
    const session = hash('sha256', `${number}`).slice(0, 32);
    const tool = rule ? 'Bash' : among(TOOLS);
    const whose = {
      agent,
      adapter: agent,
      project,
      session,
      tool,
      revision,
      call: `call_${call}`,
      micros: micros + 70,
    };
    const guard = step('guard', 'guard', micros, (rule && { effects: [{ type: 'block', code: rule }] }) || undefined);
    const steps = JSON.stringify([
      guard,
      step('keep-secrets', 'redact', rule ? 0 : 25, rule ? { status: 'skipped' } : {}),
    ]);
    yield { ...whose, time: timeOf(row++), event: 'tool.before', verdict: rule ? 'blocked' : 'allowed', rule, steps };
    if (rule) continue;

    const after = { ...whose, time: timeOf(row++), event: 'tool.after', micros: Math.round(micros * 0.6) };
    const mask = (more?: object) => JSON.stringify([step('mask-secrets', 'redact', after.micros - 20, more)]);
    const [code, failure] = ['redact.masked', 'deadline_exceeded'];
    if (luck > 0.998) yield { ...after, verdict: 'withheld', failure, steps: mask({ status: 'failed', failure }) };
    else if (luck < 0.97) yield { ...after, verdict: 'allowed', steps: mask() };
    else
      yield { ...after, verdict: 'redacted', rule: code, steps: mask({ effects: [{ type: 'replace_result', code }] }) };
  }
}

/** Appends that many rows to a real store, in one transaction. */
export function writeSample(stateDir: string, rows: number, timeOf: (row: number) => number): void {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const database = openDatabase(stateDir);
  const writer = new AuditWriter(stateDir, database);
  const entries = sampleEntries(timeOf);
  database.transaction(() => {
    for (let row = 0; row < rows; row++) writer.append(entries.next().value);
  })();
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  writer.close();
}
