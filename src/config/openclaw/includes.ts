// `$include`, as OpenClaw reads it: later files and sibling keys win, mappings merge and lists are joined.
import { delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { realPath, statOf } from '../paths.ts';
import { MOST_BYTES, readSource } from '../source.ts';
import { type Node, readJson5, tooDeep } from './json5.ts';

const INCLUDE = '$include';
const MOST_LEVELS = 10;
const MOST_FILES = 256;

function refuse({ place }: Node, message: string): never {
  throw new Refusal(error('include', message, place));
}

/** Reads `bytes` with all that they include. Throws a Refusal. */
export function readWithIncludes(bytes: Uint8Array, file: string, mostDepth: number) {
  const warnings: Diagnostic[] = [];
  const extraRoots = process.env.OPENCLAW_INCLUDE_ROOTS?.split(delimiter).filter(isAbsolute) ?? [];
  // A file counts each time that it is included, or a few small ones could multiply without bound.
  const left = { bytes: MOST_BYTES - bytes.length, files: MOST_FILES };

  function read(content: Uint8Array, name: string, depth: number, including: readonly string[]): Node {
    const document = readJson5(content, name, mostDepth);
    warnings.push(...document.warnings);
    return expand(document.root, depth, including);
  }

  function expand(node: Node, depth: number, including: readonly string[]): Node {
    if (node.scalar !== undefined) return node;
    if (depth > mostDepth) throw tooDeep(mostDepth, node.place);
    if (!node.fields) return { ...node, items: node.items?.map((item) => expand(item, depth + 1, including)) };
    const own = [...node.fields].filter(([key]) => key !== INCLUDE);
    const rest = { ...node, fields: new Map(own.map(([key, field]) => [key, expand(field, depth + 1, including)])) };
    const targets = node.fields.get(INCLUDE);
    if (!targets) return rest;
    const parts = (targets.items ?? [targets]).map((target) => include(target, depth, including));
    const included = parts.reduce(merge, { place: node.place, fields: new Map() });
    if (own.length && !included.fields)
      refuse(targets, 'With other keys beside $include, the file must hold a mapping.');
    return { ...(own.length ? merge(included, rest) : included), keyPlace: node.keyPlace };
  }

  function include(target: Node, depth: number, including: readonly string[]): Node {
    if (typeof target.scalar !== 'string') refuse(target, '$include must be a path or a list of paths.');
    const name = isAbsolute(target.scalar) ? target.scalar : join(dirname(target.place.file), target.scalar);
    const real = realPath(name);
    if (!statOf(real)?.isFile()) refuse(target, 'There is no file to include at this path.');
    if (![dirname(file), ...extraRoots].some((root) => real.startsWith(join(realPath(resolve(root)), sep)))) {
      refuse(target, "An included file must be inside the main file's folder, or one in OPENCLAW_INCLUDE_ROOTS.");
    }
    if (including.includes(real)) refuse(target, 'This file ends up including itself.');
    if (including.length > MOST_LEVELS) refuse(target, `Includes may be nested at most ${MOST_LEVELS} levels deep.`);
    const content = readSource(name);
    left.bytes -= content.length;
    if (left.bytes < 0 || --left.files < 0) refuse(target, `Includes may add up to ${MOST_FILES} files and 4 MiB.`);
    return read(content, name, depth, [...including, real]);
  }

  return { root: read(bytes, file, 1, [realPath(file)]), warnings };
}

function merge(under: Node | undefined, over: Node): Node {
  if (under?.items && over.items) return { ...over, items: [...under.items, ...over.items] };
  if (!under?.fields || !over.fields) return over;
  const fields = new Map(under.fields);
  for (const [key, field] of over.fields) fields.set(key, merge(fields.get(key), field));
  return { ...over, fields };
}
