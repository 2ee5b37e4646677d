import { basename, join, relative, resolve } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Variables } from '../places.ts';
import { commonGitDirectory } from '../repository.ts';
import type { ScriptChange } from './difference.ts';
import { fingerprint, namedScripts, type ScriptSearch, searchFor } from './scripts.ts';
import { type Approval, ApprovalStore } from './store.ts';

/** What trust needs to know of a file format. */
export interface FileKind<Document> {
  /** `document` is present only if the file is valid. */
  read(bytes: Uint8Array, file: string): { readonly document?: Document; readonly diagnostics: readonly Diagnostic[] };
  /** The argv of each program that it can start. */
  commands(document: Document): Iterable<readonly string[]>;
  /** `stricter` only if `after` blocks all that `before` does, and starts and sends nothing more. */
  compare(before: Document, after: Document): 'same' | 'stricter' | 'different';
}

export interface Launch {
  readonly directory: string;
  readonly env: Variables;
}

interface Candidate<Document> {
  readonly text: string;
  readonly document: Document;
  readonly names: readonly string[];
}

function unused(text: string, scripts: Approval['scripts']): Approval {
  return { text, scripts, currentIn: [], usedIn: [], outgrownIn: [] };
}

/** The approvals of one file as seen from one checkout. Each script is read once, so all answers agree. */
export class Ledger<Document> {
  readonly #file: string;
  readonly #kind: FileKind<Document>;
  readonly #search: ScriptSearch;
  readonly #checkout: string;
  readonly #store: ApprovalStore;
  readonly #documents = new Map<string, Document | undefined>();
  readonly #fingerprints = new Map<string, string | undefined>();
  #approvals: Approval[];

  constructor(file: string, kind: FileKind<Document>, { directory, env }: Launch) {
    this.#file = file;
    this.#kind = kind;
    this.#search = searchFor(file, directory);
    const { folder, checkout } = this.#search;
    this.#checkout = checkout;
    const name = relative(checkout, join(folder, basename(file)));
    this.#store = new ApprovalStore(
      JSON.stringify([commonGitDirectory(checkout) ?? join(checkout, '.git'), name]),
      env,
    );
    this.#approvals = this.#store.read();
  }

  /** Puts the candidate in use if an approval covers it, as it is or as a tightening. */
  adopt(candidate: Candidate<Document>): boolean {
    const usable = this.#live().filter((approval) => this.scriptChanges(candidate.names, approval).length === 0);
    const same = usable.findLast((approval) => this.#compare(approval, candidate) === 'same');
    const basis = same ?? usable.findLast((approval) => this.#compare(approval, candidate) === 'stricter');
    if (!basis) return false;
    if (!same) this.#use(unused(candidate.text, basis.scripts), candidate);
    else if (same !== this.#current()) this.#use(same, candidate);
    return true;
  }

  approve(candidate: Candidate<Document>): void {
    // A person may have taken long to answer.
    this.#approvals = this.#store.read();
    const known = this.#approvals.findLast(
      (approval) =>
        this.#compare(approval, candidate) === 'same' && !this.scriptChanges(candidate.names, approval).length,
    );
    const scripts = candidate.names.map((name): [string, string] => [name, this.#fingerprint(name) ?? '']);
    this.#use(known ?? unused(candidate.text, scripts), candidate);
  }

  lastTrusted(): Approval | undefined {
    return this.#current() ?? this.#live().at(-1);
  }

  scriptsOf(document: Document | undefined): string[] {
    return document === undefined ? [] : namedScripts(this.#kind.commands(document), this.#search);
  }

  absolute(names: readonly string[]): string[] {
    return names.map((name) => resolve(this.#checkout, name));
  }

  scriptChanges(names: readonly string[], approval: Approval | undefined): ScriptChange[] {
    const approved = new Map(approval?.scripts);
    return [...new Set([...names, ...approved.keys()])].flatMap((script) => {
      const [before, now] = [approved.get(script), this.#fingerprint(script)];
      return before === now ? [] : { script, change: !before ? 'new' : now ? 'changed' : 'removed' };
    });
  }

  documentOf({ text }: Approval): Document | undefined {
    if (!this.#documents.has(text)) this.#documents.set(text, this.#kind.read(Buffer.from(text), this.#file).document);
    return this.#documents.get(text);
  }

  /**
   * Only the first use of a version outgrows others. So once a person approves going back, as for an older branch,
   * the checkout can move between the two.
   */
  #use(approval: Approval, candidate: Candidate<Document>): void {
    const others = this.#approvals.filter((other) => other !== approval);
    if (!approval.usedIn.includes(this.#checkout)) {
      approval.usedIn.push(this.#checkout);
      for (const other of this.#live()) {
        if (this.#compare(other, candidate) === 'stricter') other.outgrownIn.push(this.#checkout);
      }
    }
    const elsewhere = (checkouts: string[]) => checkouts.filter((checkout) => checkout !== this.#checkout);
    for (const other of others) other.currentIn = elsewhere(other.currentIn);
    approval.currentIn = [...elsewhere(approval.currentIn), this.#checkout];
    approval.outgrownIn = elsewhere(approval.outgrownIn);
    this.#approvals = [...others, approval];
    this.#store.write(this.#approvals);
  }

  #live(): Approval[] {
    return this.#approvals.filter(({ outgrownIn }) => !outgrownIn.includes(this.#checkout));
  }

  #current(): Approval | undefined {
    return this.#approvals.find(({ currentIn }) => currentIn.includes(this.#checkout));
  }

  #compare(approval: Approval, { text, document }: Candidate<Document>) {
    if (approval.text === text) return 'same';
    const approved = this.documentOf(approval);
    return approved === undefined ? 'different' : this.#kind.compare(approved, document);
  }

  #fingerprint(name: string): string | undefined {
    if (!this.#fingerprints.has(name)) this.#fingerprints.set(name, fingerprint(resolve(this.#checkout, name)));
    return this.#fingerprints.get(name);
  }
}
