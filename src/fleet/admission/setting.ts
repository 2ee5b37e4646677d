import type { Path } from '../../diagnostics/diagnostic.ts';
import { hiddenKey } from '../../diagnostics/keys.ts';
import { asObject, isObject, type Json } from '../../engine/json.ts';

/** Any other key may be a pasted value, so a path gives its position. */
const PLAIN_KEY = /^[\w$./*-]{1,128}$/;

/** Matches, globally, what stands in a rendered Preset for a variable that has no value yet. Group 1 is its name. */
export type Unresolved = RegExp;

/** How a path shows a Setting: as this part, or as its key if that is safe. */
type Shown = string | number | undefined;

/** Dotted paths come from the code, so there are few. */
const PARTS = new Map<string, readonly string[]>();

function partsOf(dotted: string): readonly string[] {
  const parts = PARTS.get(dotted) ?? dotted.split('.');
  if (!PARTS.has(dotted)) PARTS.set(dotted, parts);
  return parts;
}

/** A place in a document of unknown shape. Reading one never fails: what is not there has no value. */
export class Setting {
  readonly value: Json | undefined;
  /** The last key as it is written. Unlike `path`, it is not safe to show. */
  readonly key: string;
  readonly #unresolved: Unresolved | undefined;
  readonly #parent: Setting | undefined;
  readonly #shown: Shown;
  readonly #position: number | undefined;

  constructor(
    value: Json | undefined,
    unresolved?: Unresolved,
    parent?: Setting,
    key = '',
    shown?: Shown,
    position?: number,
  ) {
    this.value = value;
    this.key = key;
    this.#unresolved = unresolved;
    this.#parent = parent;
    this.#shown = shown;
    this.#position = position;
  }

  /** Worked out only when asked for, since most settings have no fault. */
  get path(): Path {
    const parent = this.#parent;
    if (!parent) return [];
    if (this.#shown !== undefined) return [...parent.path, this.#shown];
    if (PLAIN_KEY.test(this.fill(this.key, '_'))) return [...parent.path, this.fill(this.key, '{{ vars.$1 }}')];
    return [...parent.path, hiddenKey(this.#position ?? Object.keys(asObject(parent.value)).indexOf(this.key))];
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
    return partsOf(dotted).reduce<Setting>((parent, key) => parent.#child(key, key), this);
  }

  /** By a key that the document supplies. */
  field(key: string, index?: number): Setting {
    return this.#child(key, undefined, index);
  }

  /** A field or, in a list, an item. */
  child(part: string | number): Setting {
    if (!Array.isArray(this.value)) return this.field(String(part));
    return new Setting(this.value[Number(part)], this.#unresolved, this, '', Number(part));
  }

  fields(): Setting[] {
    return Object.keys(asObject(this.value)).map((key, index) => this.field(key, index));
  }

  /** Each key as a value of its own, for a mapping whose keys are submitted values and stay out of paths. */
  keys(): Setting[] {
    return Object.keys(asObject(this.value)).map(
      (key, index) => new Setting(key, this.#unresolved, this, key, hiddenKey(index)),
    );
  }

  items(): Setting[] {
    const list: readonly Json[] = Array.isArray(this.value) ? this.value : [];
    return list.map((item, index) => new Setting(item, this.#unresolved, this, '', index));
  }

  /** The settings that are set at these dotted patterns, where `*` is every field and `[]` every item. */
  select(...patterns: readonly string[]): Setting[] {
    const found: Setting[] = [];
    for (const pattern of patterns) this.#collect(partsOf(pattern), 0, found);
    return found;
  }

  /** Itself and all that it holds, parents first. */
  walk(found: Setting[] = []): Setting[] {
    found.push(this);
    if (typeof this.value !== 'object') return found;
    for (const child of isObject(this.value) ? this.fields() : this.items()) child.walk(found);
    return found;
  }

  #collect(parts: readonly string[], depth: number, found: Setting[]): void {
    const { value } = this;
    const part = parts[depth];
    if (value === undefined) return;
    if (part === undefined) found.push(this);
    else if (part === '*' || part === '[]') {
      for (const child of part === '*' ? this.fields() : this.items()) child.#collect(parts, depth + 1, found);
    } else if (isObject(value) && Object.hasOwn(value, part)) this.field(part).#collect(parts, depth + 1, found);
  }

  #child(key: string, shown: Shown, position?: number): Setting {
    const { value } = this;
    const inner = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return new Setting(inner, this.#unresolved, this, key, shown, position);
  }
}
