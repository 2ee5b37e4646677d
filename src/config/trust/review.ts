import { resolve } from 'node:path';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { statOf } from '../paths.ts';
import { readSource } from '../source.ts';
import { describeDifference } from './difference.ts';
import { type FileKind, type Launch, Ledger } from './ledger.ts';
import { namedScripts, searchFor } from './scripts.ts';

export interface Version {
  readonly bytes: Uint8Array;
  /** The project files that its commands name, as absolute paths. */
  readonly scripts: readonly string[];
}

export interface Untrusted {
  readonly trusted: false;
  /** From `lastTrusted`, or the whole file. It holds values, so it is for a person's terminal only. */
  readonly difference: string;
  /** Why the file is unreadable or invalid, if it is. Such a file cannot be approved. */
  readonly faults: readonly Diagnostic[];
  readonly lastTrusted?: Version & { readonly scriptsUnchanged: boolean };
  /** Trusts exactly what was reviewed, whatever the files hold by now. Throws a Refusal if there are faults. */
  approve(): void;
}

export interface Review extends Version {
  readonly trust: { readonly trusted: true } | Untrusted;
}

/**
 * Whether a found file may be used. A trusted version is recorded as in use in its checkout, and from then on the
 * laxer versions that it tightens need approval there again.
 */
export function reviewFile<Document>(file: string, kind: FileKind<Document>, launch: Launch): Review {
  const ledger = new Ledger(file, kind, launch);
  const { bytes, document, diagnostics } = readFound(file, kind);
  const text = Buffer.from(bytes).toString();
  const names = ledger.scriptsOf(document);
  const scripts = ledger.absolute(names);
  const version = document === undefined ? undefined : { text, document, names };
  if (version && ledger.adopt(version)) return { bytes, scripts, trust: { trusted: true } };

  const last = ledger.lastTrusted();
  const lastNames = last ? ledger.scriptsOf(ledger.documentOf(last)) : [];
  const trust: Untrusted = {
    trusted: false,
    difference: describeDifference(last?.text, text, ledger.scriptChanges(names, last)),
    faults: version ? [] : diagnostics,
    lastTrusted: last && {
      bytes: Buffer.from(last.text),
      scripts: ledger.absolute(lastNames),
      scriptsUnchanged: ledger.scriptChanges(lastNames, last).length === 0,
    },
    approve() {
      if (!version) throw new Refusal(...diagnostics);
      ledger.approve(version);
    },
  };
  return { bytes, scripts, trust };
}

/** A file that the user named needs no trust, but its scripts still need guarding. */
export function readNamed<Document>(file: string, kind: FileKind<Document>, directory: string): Version {
  const bytes = readSource(file);
  const { document } = kind.read(bytes, file);
  const search = searchFor(file, directory);
  const names = document === undefined ? [] : namedScripts(kind.commands(document), search);
  return { bytes, scripts: names.map((name) => resolve(search.checkout, name)) };
}

function readFound<Document>(file: string, kind: FileKind<Document>) {
  try {
    // Opening a pipe that nobody named could wait for ever.
    if (statOf(file)?.isFile() === false)
      throw new Refusal(error('not_a_file', 'This is not a regular file.', { file }));
    const bytes = readSource(file);
    return { bytes, ...kind.read(bytes, file) };
  } catch (failure) {
    if (!(failure instanceof Refusal)) throw failure;
    return { bytes: new Uint8Array(), document: undefined, diagnostics: failure.diagnostics };
  }
}
