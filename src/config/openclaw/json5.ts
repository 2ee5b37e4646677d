import { type MemberNode, parse, type ValueNode } from '@humanwhocodes/momoa';
import { type Diagnostic, error, type Path, type Range, Refusal, warning } from '../../diagnostics/diagnostic.ts';
import { hiddenKeyIndex } from '../../diagnostics/keys.ts';
import { positionsIn } from '../../diagnostics/position.ts';
import type { Json } from '../../engine/json.ts';
import { decodeSource } from '../source.ts';
import { STRAY_TEXTS, type StrayText, strayTextNear } from '../stray-text.ts';

const MOST_WARNINGS = 100;
/** The parser needs about a kilobyte for each value. */
const MOST_SEPARATORS = 100_000;

const STRAY_IN_JSON5: readonly StrayText[] = [
  ...STRAY_TEXTS,
  [/(?<=^[ \t]{0,80})#/m, 'A comment must start with //.'],
  [/(?<=(?:^|[:,[{])[ \t]{0,80})[“‘]/m, 'A curly quote stands where a straight one is needed.'],
];

function hasTooManyValues(text: string): boolean {
  const separator = /[,[{]/g;
  let count = 0;
  while (count <= MOST_SEPARATORS && separator.test(text)) count++;
  return count > MOST_SEPARATORS;
}

export interface Place {
  readonly file: string;
  readonly range: Range;
}

/** A value and where it is written. It has one of `scalar`, `items` and `fields`. */
export interface Node {
  readonly place: Place;
  /** Of the key that holds it. */
  readonly keyPlace?: Place;
  readonly scalar?: string | number | boolean | null;
  readonly items?: readonly Node[];
  readonly fields?: ReadonlyMap<string, Node>;
}

export function tooDeep(mostDepth: number, place: Partial<Place>): Refusal {
  return new Refusal(error('too_deep', `Values may be nested at most ${mostDepth} levels deep.`, place));
}

/** Reads one JSON5 document. Throws a Refusal, which quotes none of the text. */
export function readJson5(bytes: Uint8Array, file: string, mostDepth: number): { root: Node; warnings: Diagnostic[] } {
  const text = decodeSource(bytes);
  if (typeof text !== 'string') throw new Refusal({ ...text, file });
  const positionOf = positionsIn(text);
  const placeAt = (start: number, end = start) => ({ file, range: { start: positionOf(start), end: positionOf(end) } });
  const placeOf = ({ loc }: ValueNode | MemberNode['name']) => placeAt(loc.start.offset, loc.end.offset);
  const warnings: Diagnostic[] = [];

  function convert(node: ValueNode, depth: number): Node {
    const place = placeOf(node);
    if (node.type === 'Null') return { place, scalar: null };
    if (node.type !== 'Object' && node.type !== 'Array') {
      const scalar = 'value' in node ? node.value : Number.NaN;
      if (typeof scalar !== 'number' || Number.isFinite(scalar)) return { place, scalar };
      throw new Refusal(error('non_finite_number', 'A number must be finite, so that JSON can hold it.', place));
    }
    if (depth > mostDepth) throw tooDeep(mostDepth, place);
    if (node.type === 'Array') return { place, items: node.elements.map(({ value }) => convert(value, depth + 1)) };
    const fields = new Map<string, Node>();
    for (const { name, value } of node.members) {
      const key = name.type === 'String' ? name.value : name.name;
      const keyPlace = placeOf(name);
      if (fields.has(key) && warnings.length < MOST_WARNINGS) {
        warnings.push(warning('duplicate_key', 'This key is given twice, and only its last value counts.', keyPlace));
      }
      fields.set(key, { ...convert(value, depth + 1), keyPlace });
    }
    return { place, fields };
  }

  if (text.trim() === '') throw new Refusal(error('syntax', 'This is not valid JSON5. It is empty.', placeAt(0)));
  if (hasTooManyValues(text)) {
    const message = `The file has too many values: over ${MOST_SEPARATORS} commas and opening brackets.`;
    throw new Refusal(error('file_too_large', message, placeAt(0)));
  }
  let body: ValueNode;
  try {
    body = parse(text, { mode: 'json5' }).body;
  } catch (failure) {
    // The parser recurses, and has no limit of its own.
    if (failure instanceof RangeError) throw tooDeep(mostDepth, placeAt(0));
    const { offset = text.length } = failure as { offset?: number };
    const stray = strayTextNear(text, offset, STRAY_IN_JSON5);
    if (stray) throw new Refusal(error('syntax', `This is not valid JSON5. ${stray.cause}`, placeAt(stray.offset)));
    const remedy = 'Look for a missing comma, quote or bracket at or before this place.';
    throw new Refusal(error('syntax', 'This is not valid JSON5.', { remedy, ...placeAt(Math.max(0, offset)) }));
  }
  return { root: convert(body, 1), warnings };
}

export function plainValue({ scalar = null, items, fields }: Node): Json {
  if (fields) return Object.fromEntries(Array.from(fields, ([key, node]) => [key, plainValue(node)]));
  return items ? items.map(plainValue) : scalar;
}

/** Finds a path, or the nearest part of it that exists. A scalar is pointed at itself, and a collection at its key. */
export function finderIn(root: Node): (path: Path) => Place {
  const keyLists = new Map<Node, string[]>();
  const keyAt = (node: Node, index: number) => {
    // Through an object, which puts whole-number keys first, as it did for whoever counted.
    if (!keyLists.has(node)) keyLists.set(node, Object.keys(Object.fromEntries(node.fields ?? [])));
    return keyLists.get(node)?.[index] ?? '';
  };
  return (path) => {
    let node = root;
    let wantsKey = false;
    for (const part of path) {
      const index = typeof part === 'string' ? hiddenKeyIndex(part) : undefined;
      const key = index === undefined ? String(part) : keyAt(node, index);
      const child = typeof part === 'number' ? node.items?.[part] : node.fields?.get(key);
      if (!child) return node.keyPlace ?? node.place;
      [node, wantsKey] = [child, index !== undefined];
    }
    return node.scalar === undefined || wantsKey ? (node.keyPlace ?? node.place) : node.place;
  };
}
