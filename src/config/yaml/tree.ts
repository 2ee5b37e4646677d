import {
  type AliasEvent,
  type DocumentEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import type { Path } from '../../diagnostics/diagnostic.ts';
import { hiddenKey, readsAsName } from '../../diagnostics/keys.ts';
import { MOST_FAULTS } from '../../diagnostics/schema.ts';
import type { ConfigValue } from '../../engine/plan.ts';
import { MOST_BYTES } from '../source.ts';
import { DEEPEST, TOO_DEEP } from './events.ts';
import { CUSTOM_TAG, type Refused, resolveScalar } from './scalar.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An alias shares its anchor's value and children, so a tree is never larger than its text. */
export interface Node extends Span {
  readonly value: ConfigValue;
  /** Levels below this one. */
  readonly height: number;
  readonly items?: readonly Node[];
  readonly fields?: ReadonlyMap<string, { readonly key: Span; readonly node: Node }>;
}

export interface TreeFault extends Refused, Span {
  readonly path?: Path;
}

/** `root` is absent if there is no document, or if a limit ended the reading. */
export function buildTree(text: string, events: readonly Event[]): { root?: Node; faults: TreeFault[] } {
  const builder = new TreeBuilder(text, events);
  try {
    return { root: builder.document(), faults: builder.faults };
  } catch (failure) {
    if (failure instanceof LimitReached) return { faults: builder.faults };
    throw failure;
  }
}

class LimitReached extends Error {}

const CORE = 'tag:yaml.org,2002:';
const ABSENT = -1;

class TreeBuilder {
  readonly faults: TreeFault[] = [];
  readonly #text: string;
  readonly #events: readonly Event[];
  readonly #tagPrefixes = new Map([['!!', CORE]]);
  /** Undefined while the anchored node is still being read. */
  readonly #anchors = new Map<string, { node: Node; size: number } | undefined>();
  /** A key stands with its index, to be hidden if a fault needs the path. */
  readonly #trail: (number | readonly [key: string, index: number])[] = [];
  #next = 0;
  /** Where the last token ended, which is the place of a value that has no text. */
  #offset = 0;
  /** The bytes that everything so far would take as compact JSON. */
  #size = 0;

  constructor(text: string, events: readonly Event[]) {
    this.#text = text;
    this.#events = events;
  }

  document(): Node | undefined {
    const opening = this.#events[this.#next++] as DocumentEvent | undefined;
    for (const directive of opening?.directives ?? []) {
      if (directive.kind === 'tag') this.#tagPrefixes.set(directive.handle, directive.prefix);
    }
    const root = opening && this.#node(0);
    if (this.#next + 1 < this.#events.length) {
      const marker = this.#offset + Math.max(0, this.#text.slice(this.#offset).search(/^(---|\.\.\.)/m));
      const message = 'A file holds one document, and a second starts here.';
      this.faults.push({ code: 'multiple_documents', message, start: marker, end: marker + 3 });
    }
    if (root && root.end > root.start) return root;
    this.faults.push({ code: 'empty_document', message: 'The file holds no document.', start: 0, end: 0 });
    return undefined;
  }

  #node(depth: number): Node {
    const event = this.#events[this.#next++] as ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;
    const anchor = event.anchorStart === ABSENT ? undefined : this.#text.slice(event.anchorStart, event.anchorEnd);
    const sizeBefore = this.#size;
    let node: Node;
    if (event.type === EVENT_ID.ALIAS) {
      node = this.#alias(event, anchor ?? '');
    } else {
      if (anchor !== undefined) this.#anchors.set(anchor, undefined);
      node = event.type === EVENT_ID.SCALAR ? this.#scalar(event) : this.#collection(event, depth);
      // An anchor of the same name inside this node came later, and so wins.
      if (anchor !== undefined && !this.#anchors.get(anchor)) {
        this.#anchors.set(anchor, { node, size: this.#size - sizeBefore });
      }
    }
    this.#offset = Math.max(this.#offset, node.end);
    if (depth + node.height > DEEPEST) this.#stop({ code: 'too_deep', message: TOO_DEEP }, node);
    if (this.#size > MOST_BYTES) {
      const message = 'The document is larger than 4 MiB as JSON, with its aliases expanded.';
      this.#stop({ code: 'expands_too_large', message }, node);
    }
    return node;
  }

  #alias(event: AliasEvent, name: string): Node {
    const span = { start: event.anchorStart - 1, end: event.anchorEnd };
    const target = this.#anchors.get(name);
    if (target) {
      this.#size += target.size;
      return { ...target.node, ...span };
    }
    const fault = this.#anchors.has(name)
      ? { code: 'alias_cycle', message: 'This alias stands inside its own anchor, so it never ends.' }
      : { code: 'unknown_alias', message: 'No anchor above has this name. Quote a value that starts with "*".' };
    this.#report(fault, span);
    return { value: null, height: 0, ...span };
  }

  #scalar(event: ScalarEvent): Node {
    const quote = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED ? 1 : 0;
    const isBlank = event.valueStart === ABSENT;
    const start = event.tagStart !== ABSENT ? event.tagStart : isBlank ? this.#offset : event.valueStart - quote;
    const end = Math.max(start, event.tagEnd, event.valueEnd + quote);
    const tag = this.#tagOf(event) ?? (event.style === SCALAR_STYLE.PLAIN ? undefined : '!');
    const resolved = resolveScalar(getScalarValue(this.#text, event), tag === '!' ? `${CORE}str` : tag);
    if ('code' in resolved) this.#report(resolved, { start, end });
    if (!tag && !event.fast && /^\/[/*]/.test(this.#text.slice(start, start + 2))) {
      // YAML would join such a comment and the next line into one key or value.
      this.#report({ code: 'syntax', message: 'A comment must start with #.' }, { start, end });
    }
    const value = 'value' in resolved ? resolved.value : null;
    this.#size += typeof value === 'string' ? Buffer.byteLength(JSON.stringify(value)) : String(value).length;
    return { value, height: 0, start, end };
  }

  #collection(event: SequenceEvent | MappingEvent, depth: number): Node {
    const isList = event.type === EVENT_ID.SEQUENCE;
    const tag = this.#tagOf(event);
    if (tag && tag !== '!' && tag !== CORE + (isList ? 'seq' : 'map')) {
      this.#report(CUSTOM_TAG, { start: event.tagStart, end: event.tagEnd });
    }
    this.#offset = event.start + 1;
    const items: Node[] = [];
    const fields = isList ? undefined : new Map<string, { key: Span; node: Node }>();
    let height = 0;
    let index = 0;
    for (; this.#events[this.#next]?.type !== EVENT_ID.POP; index++) {
      const key = fields && this.#key(depth + 1);
      this.#trail.push(key ? [key.name ?? '', index] : index);
      if (key?.name !== undefined && fields?.has(key.name)) {
        this.#report({ code: 'duplicate_key', message: 'This key already stands in the same mapping.' }, key);
      }
      const node = this.#node(depth + 1);
      this.#trail.pop();
      height = Math.max(height, node.height + 1);
      if (!key) items.push(node);
      else if (key.name !== undefined) fields?.set(key.name, { key, node });
    }
    this.#next++;
    // Two brackets, the commas between entries, and a mapping's colons.
    this.#size += 2 + Math.max(0, index - 1) + (fields ? index : 0);
    const [start, end] = [event.start, this.#offset];
    if (!fields) return { value: items.map((item) => item.value), height, start, end, items };
    // Unlike assignment, fromEntries makes `__proto__` an ordinary key.
    const value = Object.fromEntries(Array.from(fields, ([name, { node }]) => [name, node.value]));
    return { value, height, start, end, fields };
  }

  /** `name` is absent for a key that is refused. */
  #key(depth: number): Span & { name?: string } {
    const faultsBefore = this.faults.length;
    const { value, start, end } = this.#node(depth);
    const span = { start, end };
    if (this.faults.length > faultsBefore) return span;
    if (typeof value !== 'string') {
      this.#report({ code: 'non_string_key', message: 'A key must be a string. Put it in quotes.' }, span);
    } else if (value === '<<' && this.#text.slice(start, end) === '<<') {
      const message = 'Merge keys (<<) are not accepted. Write the fields out, or alias the whole value.';
      this.#report({ code: 'merge_key', message }, span);
    } else {
      return { name: value, start, end };
    }
    return span;
  }

  #tagOf({ tagStart, tagEnd }: ScalarEvent | SequenceEvent | MappingEvent): string | undefined {
    if (tagStart === ABSENT) return undefined;
    const written = this.#text.slice(tagStart, tagEnd);
    if (written.startsWith('!<')) return written.slice(2, -1);
    return written.replace(/^!([\w-]*!)?(?=.)/, (handle) => this.#tagPrefixes.get(handle) ?? handle);
  }

  #report(fault: Refused, { start, end }: Span): void {
    const path = this.#trail.map((part) =>
      typeof part === 'number' ? part : readsAsName(part[0]) ? part[0] : hiddenKey(part[1]),
    );
    if (this.faults.push({ ...fault, path, start, end }) > MOST_FAULTS) throw new LimitReached();
  }

  #stop(fault: Refused, span: Span): never {
    this.#report(fault, span);
    throw new LimitReached();
  }
}
