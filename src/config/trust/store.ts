import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { statOf } from '../paths.ts';
import { userFolders, type Variables } from '../places.ts';
import { sha256 } from '../source.ts';

const VERSION = 1;
const MOST_APPROVALS = 32;

const approvalSchema = z.object({
  /** The approved file, which is always UTF-8. */
  text: z.string(),
  /** Each script's path and SHA-256. A relative path starts at the checkout. */
  scripts: z.array(z.tuple([z.string(), z.string()])),
  /** The checkouts whose latest launch used this version. */
  currentIn: z.array(z.string()),
  /** The checkouts that have ever used it. */
  usedIn: z.array(z.string()),
  /** The checkouts that have moved on to a stricter version, and may not come back unasked. */
  outgrownIn: z.array(z.string()),
});
const recordSchema = z.object({ version: z.literal(VERSION), approvals: z.array(approvalSchema) });

export type Approval = z.infer<typeof approvalSchema>;

/** The approved versions of one file, of any kind, the most recently used last. */
export class ApprovalStore {
  readonly #identity: string;
  readonly #file: string;

  /** `identity` names the file alike in all checkouts of its repository. */
  constructor(identity: string, env: Variables) {
    this.#identity = identity;
    this.#file = join(userFolders(env).state, 'trust', `${sha256(identity)}.json`);
  }

  read(): Approval[] {
    const stats = statOf(this.#file);
    if (!stats) return [];
    if (stats.uid !== process.getuid?.() || stats.mode & 0o022) {
      throw this.#unusable('Another user could have written this record of trust.');
    }
    try {
      return recordSchema.parse(JSON.parse(readFileSync(this.#file, 'utf8')), { jitless: true }).approvals;
    } catch {
      throw this.#unusable('This record of trust is unreadable, damaged or from a newer Reins.');
    }
  }

  /** A reader sees the old record or the new one, whole. */
  write(approvals: readonly Approval[]): void {
    const record = { version: VERSION, identity: this.#identity, approvals: approvals.slice(-MOST_APPROVALS) };
    const draft = `${this.#file}.${randomUUID()}`;
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(record), { mode: 0o600, flag: 'wx', flush: true });
      renameSync(draft, this.#file);
    } catch (failure) {
      if (statOf(draft)) rmSync(draft);
      const message = `Trust cannot be recorded (${(failure as NodeJS.ErrnoException).code}).`;
      const remedy = 'Make this folder writable, or set XDG_STATE_HOME to one that is.';
      throw new Refusal(error('trust_store', message, { file: dirname(this.#file), remedy }));
    }
  }

  #unusable(message: string): Refusal {
    const remedy = 'Delete it, then run `reins trust`.';
    return new Refusal(error('trust_store', message, { file: this.#file, remedy }));
  }
}
