import type { Environment } from '../../../engine/call.ts';
import { UNKNOWN, withoutMarks } from '../facts/text.ts';

interface Variable {
  /** One for each way that the script may have gone. An array is one value, with BREAK between its elements. */
  readonly values: readonly string[];
  readonly exported: boolean;
}

const MOST_ALTERNATIVES = 16;

/** One scope of shell variables. A child reads through to its parent, so that making one costs nothing. */
export class Variables {
  readonly #own = new Map<string, Variable>();
  readonly #parent: Variables | Environment;
  readonly #newProcess: boolean;

  /** A new process sees only what was exported. */
  constructor(parent: Variables | Environment, newProcess = false) {
    this.#parent = parent;
    this.#newProcess = newProcess;
  }

  get(name: string): readonly string[] | undefined {
    return this.#find(name)?.values;
  }

  set(name: string, values: readonly string[], exported = false): void {
    this.#own.set(name, { values, exported: exported || this.#find(name)?.exported === true });
  }

  /** Takes over what a child of this scope has set, but for its locals. */
  adopt(child: Variables, locals?: ReadonlySet<string>): void {
    for (const [name, variable] of child.#own) if (!locals?.has(name)) this.#own.set(name, variable);
  }

  /** After a choice between branches, each a child of this scope, a variable may hold what any of them left in it. */
  merge(branches: readonly Variables[]): void {
    const merged = new Map<string, { values: Set<string>; exported: boolean; branches: number }>();
    for (const branch of branches) {
      for (const [name, { values, exported }] of branch.#own) {
        const entry = merged.get(name) ?? { values: new Set(), exported, branches: 0 };
        for (const value of values) entry.values.add(value);
        entry.branches++;
        merged.set(name, entry);
      }
    }
    for (const [name, entry] of merged) {
      if (entry.branches < branches.length) for (const value of this.get(name) ?? []) entry.values.add(value);
      const values = [...entry.values];
      if (values.length > MOST_ALTERNATIVES) values.splice(MOST_ALTERNATIVES, values.length, UNKNOWN);
      this.set(name, values, entry.exported);
    }
  }

  #find(name: string): Variable | undefined {
    const own = this.#own.get(name);
    if (own) return own;
    const parent = this.#parent;
    if (parent instanceof Variables) {
      const inherited = parent.#find(name);
      return this.#newProcess && !inherited?.exported ? undefined : inherited;
    }
    return Object.hasOwn(parent, name) ? { values: [withoutMarks(parent[name] ?? '')], exported: true } : undefined;
  }
}
