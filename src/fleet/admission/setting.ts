import type { Path } from '../../diagnostics/diagnostic.ts';
import { hiddenKey } from '../../diagnostics/keys.ts';
import { asObject, isObject, type Json } from '../../engine/json.ts';

/** Any other key may be a pasted value, so a path gives its position. */
const PLAIN_KEY = /^[\w$./*-]{1,128}$/;

/** Matches, globally, what stands in a rendered Preset for a variable that has no value yet. Group 1 is its name. */
export type Unresolved = RegExp;

/** A place in a document of unknown shape. Reading one never fails: what is not there has no value. */
export class Setting {
  readonly value: Json | undefined;
  readonly path: Path;
  /** The last key as it is written. Unlike `path`, it is not safe to show. */
  readonly key: string;
  readonly #unresolved: Unresolved | undefined;

  constructor(value: Json | undefined, unresolved?: Unresolved, path: Path = [], key = '') {
    this.value = value;
    this.path = path;
    this.key = key;
    this.#unresolved = unresolved;
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  /** Whether a key or value in it waits on a Preset variable. */
  get waits(): boolean {
    return this.#unresolved !== undefined && this.isWaiting(JSON.stringify(this.value) ?? '');
  }

  isWaiting(text: string): boolean {
    return this.fill(text, '') !== text;
  }

  /** `text` with `standIn` in place of each waiting variable. */
  fill(text: string, standIn: string): string {
    return this.#unresolved ? text.replace(this.#unresolved, standIn) : text;
  }

  /** By a dotted path that the code supplies. */
  at(dotted: string): Setting {
    return dotted.split('.').reduce<Setting>((parent, key) => parent.#child(key, key), this);
  }

  /** By a key that the document supplies. */
  field(key: string, index?: number): Setting {
    const plain = PLAIN_KEY.test(this.fill(key, '_'));
    const position = () => index ?? Object.keys(asObject(this.value)).indexOf(key);
    return this.#child(key, plain ? this.fill(key, '{{ vars.$1 }}') : hiddenKey(position()));
  }

  /** A field or, in a list, an item. */
  child(part: string | number): Setting {
    if (!Array.isArray(this.value)) return this.field(String(part));
    return new Setting(this.value[Number(part)], this.#unresolved, [...this.path, Number(part)]);
  }

  fields(): Setting[] {
    return Object.keys(asObject(this.value)).map((key, index) => this.field(key, index));
  }

  /** Each key as a value of its own, for a mapping whose keys are submitted values and stay out of paths. */
  keys(): Setting[] {
    return Object.keys(asObject(this.value)).map(
      (key, index) => new Setting(key, this.#unresolved, [...this.path, hiddenKey(index)], key),
    );
  }

  items(): Setting[] {
    const list: readonly Json[] = Array.isArray(this.value) ? this.value : [];
    return list.map((item, index) => new Setting(item, this.#unresolved, [...this.path, index]));
  }

  /** The settings that are set at these dotted patterns, where `*` is every field and `[]` every item. */
  select(...patterns: readonly string[]): Setting[] {
    const step = (parents: Setting[], part: string) =>
      parents
        .flatMap((parent) => (part === '*' ? parent.fields() : part === '[]' ? parent.items() : parent.field(part)))
        .filter(({ isSet }) => isSet);
    return patterns.flatMap((pattern) => pattern.split('.').reduce(step, [this]));
  }

  /** Itself and all that it holds, parents first. */
  *walk(): Generator<Setting> {
    yield this;
    for (const child of isObject(this.value) ? this.fields() : this.items()) yield* child.walk();
  }

  #child(key: string, shown: string): Setting {
    const parent = asObject(this.value);
    const value = Object.hasOwn(parent, key) ? parent[key] : undefined;
    return new Setting(value, this.#unresolved, [...this.path, shown], key);
  }
}
