import type { NewEntry } from '../audit/writer.ts';

/** Audits something without the daemon. False if the store cannot be written, which must not stop a way out. */
export async function recordDirectly(stateDir: string, entry: NewEntry): Promise<boolean> {
  try {
    const { AuditWriter } = await import('../audit/writer.ts');
    (await import('../daemon/store-watch.ts')).setJournalAside(stateDir);
    const audit = new AuditWriter(stateDir);
    audit.append(entry);
    audit.close();
    return true;
  } catch {
    return false;
  }
}
