import type { Diagnostic, Path } from '../../diagnostics/diagnostic.ts';

const MOST_LISTED = 1000;
const LONGEST_MESSAGE = 256;

/** One reason to refuse. Its message speaks of the setting at `path` as "it"; `describeFault` joins the two. */
export interface Fault extends Diagnostic {
  readonly status: 400 | 409 | 503;
  /** Relative to a Configuration's values, the Agent or the Installation. Empty if no setting is at fault. */
  readonly path: Path;
}

/** Rules yield their faults in order, and are read only as far as a verdict lists them. */
export type Faults = Iterable<Fault>;

export interface Verdict {
  /** That of the first diagnostic. 200 stands for any success, and has none. */
  readonly status: 200 | Fault['status'];
  readonly diagnostics: readonly Fault[];
}

export function invalid({ path }: { readonly path: Path }, code: string, message: string): Fault {
  return { severity: 'error', status: 400, code, path, message };
}

/** A 409 whose sentence is constant and names no setting. */
export function conflict(code: string, message: string): Fault {
  return { severity: 'error', status: 409, code, path: [], message };
}

export function unavailable(code: string, message: string): Fault {
  return { severity: 'error', status: 503, code, path: [], message };
}

export function* withStatus(status: Fault['status'], faults: Faults): Faults {
  for (const fault of faults) yield { ...fault, status };
}

export function* chain(...parts: readonly Faults[]): Faults {
  for (const part of parts) yield* part;
}

/** An operation may run a rule at several steps. Its fault is listed where it first came. */
export function verdictOf(...parts: readonly Faults[]): Verdict {
  const distinct = new Map<string, Fault>();
  for (const fault of chain(...parts)) {
    const key = faultKey(fault);
    if (!distinct.has(key)) distinct.set(key, fault);
    if (distinct.size === MOST_LISTED) break;
  }
  const diagnostics = [...distinct.values()];
  return { status: diagnostics[0]?.status ?? 200, diagnostics };
}

export const faultKey = ({ path, message }: Fault) => JSON.stringify([path, message]);

/** A fault as a caller is told it: a dotted path, and a message of at most 256 characters that names the setting. */
export function describeFault({ code, path = [], message }: Diagnostic) {
  const dotted = path.join('.');
  const setting = clip(dotted, Math.max(60, LONGEST_MESSAGE - message.length - 2));
  return { code, path: dotted, message: clip(setting ? `${setting}: ${message}` : message, LONGEST_MESSAGE) };
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
