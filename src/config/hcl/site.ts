import { error, type Path, type Range, warning } from '../../diagnostics/diagnostic.ts';
import { hiddenKey, readsAsName } from '../../diagnostics/keys.ts';
import type { Reading } from './reading.ts';
import { type Expression, type ObjectItem, type Span, shownName } from './syntax.ts';

/** The place of a value or a block, at which its faults are recorded. */
export class Site {
  readonly reading: Reading;
  readonly path: Path;
  readonly #node: Span | Expression;

  constructor(reading: Reading, path: Path, node: Span | Expression) {
    this.reading = reading;
    this.path = path;
    this.#node = node;
  }

  get span(): Span {
    return { from: this.#node.from, to: this.#node.to };
  }

  get range(): Range {
    return this.reading.rangeOf(this.#node);
  }

  /** Gives undefined, so that a reader can return it. */
  refuse(code: string, message: string): undefined {
    if (!this.reading.isFull) this.reading.add(error(code, message, { path: this.path, range: this.range }));
  }

  warn(code: string, message: string): void {
    this.reading.add(warning(code, message, { path: this.path, range: this.range }));
  }

  /** Something named inside this, or missing from it. */
  child(name: string, node: Span | Expression = this.#node): Site {
    return new Site(this.reading, [...this.path, shownName(name)], node);
  }

  /** An item of this list. If the list was computed, its range is that of the whole. */
  item(index: number): Site {
    const node = this.#node;
    const item = 'type' in node && node.type === 'tuple' ? node.items[index] : undefined;
    return new Site(this.reading, [...this.path, index], item ?? node);
  }

  /** The value of this object's entry at `index`, whose key is one that the schema names. */
  field(index: number, key: string): Site {
    return this.child(key, this.#written(index)?.value);
  }

  /** The key or the value of an entry whose key is the user's own. One that could be a stray value is not shown. */
  entry(index: number, key: string, part: keyof ObjectItem = 'value'): Site {
    const item = this.#written(index);
    return this.child(item?.key.type === 'literal' && readsAsName(key) ? key : hiddenKey(index), item?.[part]);
  }

  #written(index: number): ObjectItem | undefined {
    const node = this.#node;
    return 'type' in node && node.type === 'object' ? node.items[index] : undefined;
  }
}
