import { type Diagnostic, error, type Path, type Range } from '../../diagnostics/diagnostic.ts';
import { hiddenKeyIndex } from '../../diagnostics/keys.ts';
import { positionsIn } from '../../diagnostics/position.ts';
import type { ConfigValue } from '../../engine/plan.ts';
import { decodeSource } from '../source.ts';
import { parseToEvents } from './events.ts';
import { buildTree, type Node, type Span } from './tree.ts';

export interface YamlDocument {
  /** Absent if the text could not be read to its end. A refused value is null, and a refused key is left out. */
  readonly value?: ConfigValue;
  readonly diagnostics: readonly Diagnostic[];
  /** Adds the file, and the range of the path or of the nearest part of it that exists. */
  locate(diagnostic: Diagnostic): Diagnostic;
}

/** Reads one YAML or JSON document that means the same as JSON, within the limits of size and nesting. */
export function readYaml(bytes: Uint8Array, file?: string): YamlDocument {
  const text = decodeSource(bytes);
  if (typeof text !== 'string') return { diagnostics: [{ ...text, file }], locate: (found) => ({ file, ...found }) };

  const parsed = parseToEvents(text);
  const positionOf = positionsIn(parsed.text);
  const rangeOf = ({ start, end }: Span): Range => ({ start: positionOf(start), end: positionOf(end) });
  const { root, faults } =
    'fault' in parsed
      ? {
          root: undefined,
          faults: [{ ...parsed.fault, path: [], start: parsed.fault.offset, end: parsed.fault.offset }],
        }
      : buildTree(parsed.text, parsed.events);
  const find = root && finderIn(root);

  return {
    value: root?.value,
    diagnostics: faults.map((fault) =>
      error(fault.code, fault.message, { file, path: fault.path, range: rangeOf(fault) }),
    ),
    locate(diagnostic) {
      if (diagnostic.file !== undefined && diagnostic.file !== file) return diagnostic;
      const span = diagnostic.path && find?.(diagnostic.path, diagnostic.code === 'unknown_field');
      return { ...diagnostic, file, range: diagnostic.range ?? (span && rangeOf(span)) };
    },
  };
}

/** A scalar is pointed at itself. A collection may run over many lines, so its key stands for it. */
function finderIn(root: Node): (path: Path, wantsKey: boolean) => Span {
  const keyLists = new Map<ConfigValue, string[]>();
  const keyAt = ({ value }: Node, index: number) => {
    if (!keyLists.has(value)) keyLists.set(value, Object.keys(value ?? {}));
    return keyLists.get(value)?.[index];
  };
  return (path, wantsKey) => {
    let node = root;
    let key: Span | undefined;
    let isHidden = false;
    for (const part of path) {
      const index = typeof part === 'string' ? hiddenKeyIndex(part) : undefined;
      const field = node.fields?.get(index === undefined ? String(part) : (keyAt(node, index) ?? ''));
      const child = typeof part === 'number' ? node.items?.[part] : field?.node;
      if (!child) return key ?? { start: node.start, end: node.start };
      [node, key, isHidden] = [child, field?.key, index !== undefined];
    }
    const isScalarText = !node.items && !node.fields && node.end > node.start;
    return isScalarText && !wantsKey && !isHidden ? node : (key ?? node);
  };
}
