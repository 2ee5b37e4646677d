import type { Value } from './calls.ts';
import type { Definition } from './functions.ts';
import type { Token } from './tokens.ts';
import { type Group, listOf, NOTHING_KNOWN } from './values.ts';

/** Follows some code, and gives what it returns; or with `short`, its value. */
type Follow = (tokens: readonly Token[], short: boolean) => Value;

/** Past either, a function is followed once more, with its parameters unknown. */
const MOST_CALLS = 16;
const MOST_DEPTH = 8;

/** The functions that one pass over the code has met, and the calls of them. */
export class Functions {
  readonly #variables: Map<string, Value>;
  readonly #follow: Follow;
  readonly #named = new Map<string, Definition>();
  readonly #calls = new Map<Definition, number>();
  readonly #active = new Set<Definition>();
  /** Those that may be called in a way that is not seen, as a method or a callback is. */
  readonly #unseen = new Set<Definition>();

  constructor(variables: Map<string, Value>, follow: Follow) {
    this.#variables = variables;
    this.#follow = follow;
  }

  define(definition: Definition): void {
    this.#named.set(definition.name, definition);
    this.#unseen.add(definition);
  }

  has(name: string): boolean {
    return this.#named.has(name);
  }

  call(name: string, given?: Group): Value {
    const definition = this.#named.get(name);
    if (!definition || this.#active.has(definition)) return NOTHING_KNOWN;
    const calls = this.#calls.get(definition) ?? 0;
    if (calls >= MOST_CALLS || this.#active.size >= MOST_DEPTH) {
      this.#unseen.add(definition);
      return NOTHING_KNOWN;
    }
    if (calls === 0) this.#unseen.delete(definition);
    this.#calls.set(definition, calls + 1);
    return this.#enter(definition, given);
  }

  followUnseen(): void {
    for (const definition of this.#unseen) this.#enter(definition);
  }

  #enter(definition: Definition, given?: Group): Value {
    const { parameters, body, short } = definition;
    const outer = parameters.map(({ name }) => [name, this.#variables.get(name)] as const);
    for (const { name } of parameters) this.#variables.delete(name);
    this.#active.add(definition);
    for (const [at, { name, gathers, fallback }] of parameters.entries()) {
      const value = given && (gathers ? listOf(given.args.slice(at)) : (given.args[at] ?? given.named.get(name)));
      if (value || fallback.length > 0) this.#variables.set(name, value ?? this.#follow(fallback, true));
    }
    const result = this.#follow(body, short);
    this.#active.delete(definition);
    for (const [name, value] of outer) {
      if (value) this.#variables.set(name, value);
      else this.#variables.delete(name);
    }
    return result;
  }
}
