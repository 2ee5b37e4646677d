import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasStore } from '../../audit/database.ts';
import { type AuditFilter, AuditReader, type Verification } from '../../audit/reader.ts';
import { auditRowJson } from '../../audit/record.ts';
import { realPath } from '../../config/paths.ts';
import { projectRoot } from '../../config/repository.ts';
import { AUDIT_HEADING, formatAuditRow } from '../audit-view.ts';
import { type ConfigOption, daemonPlace, type JsonOption } from '../context.ts';

const FOLLOW_MS = 200;
/** A person gets the newest rows; a program gets them all. */
const ROWS_FOR_A_PERSON = 50;

const EMPTY_CHAIN: Verification = { ok: true, rows: 0, head: '' };

type ListOptions = ConfigOption & JsonOption & AuditFilter & { readonly follow?: boolean; readonly last?: number };

export async function list(options: ListOptions): Promise<number> {
  const { json, follow, last = json ? undefined : ROWS_FOR_A_PERSON } = options;
  const { stateDir } = await daemonPlace(options);
  const project = options.project ? projectRoot(realPath(resolve(options.project))) : undefined;
  const filter = { ...options, project };
  while (!hasStore(stateDir)) {
    if (!follow) {
      if (!json) console.log('Nothing is recorded yet. `reins run AGENT` starts an agent whose calls are.');
      return 0;
    }
    await sleep(FOLLOW_MS);
  }

  const reader = new AuditReader(stateDir);
  if (!json) console.log(AUDIT_HEADING);
  for (let cursor = last === undefined ? 0 : reader.idBeforeNewest(filter, last); ; await sleep(FOLLOW_MS)) {
    const newest = reader.idBeforeNewest({}, 0);
    for (const row of reader.rows(filter, cursor)) {
      cursor = row.id;
      if (!process.stdout.write(`${json ? JSON.stringify(auditRowJson(row)) : formatAuditRow(row)}\n`))
        await once(process.stdout, 'drain');
    }
    if (!follow) return 0;
    cursor = Math.max(cursor, newest);
  }
}

export async function verify(options: ConfigOption & JsonOption): Promise<number> {
  const { stateDir } = await daemonPlace(options);
  const result = hasStore(stateDir) ? new AuditReader(stateDir).verify() : EMPTY_CHAIN;
  const removed = result.removed ? ` Retention removed the first ${result.removed}.` : '';
  const said = result.ok
    ? `The chain of ${result.rows} rows is whole.${result.head && ` It ends in ${result.head}.`}`
    : `The chain breaks at row ${result.brokenAt}: that row was changed or removed. The ${result.rows} before it are whole.`;
  console.log(options.json ? JSON.stringify(result) : said + removed);
  return result.ok ? 0 : 1;
}
