import { Cursor } from './cursor.ts';
import { parseExpression } from './expressions.ts';
import { HclFault } from './fault.ts';
import { type Attribute, type Block, type Body, type Name, shownName } from './syntax.ts';
import { parseQuoted } from './templates.ts';

const ONE_ARGUMENT =
  'A block on one line holds one argument, and ends on that line. Put each argument, and the }, on a line of its own.';

/** Parses HCL's native syntax in linear time. Throws an HclFault at the first error, since the rest may follow from it. */
export function parseHcl(text: string): Body {
  return parseBody(new Cursor(text));
}

/** `opening` is where the `{` of the enclosing block stands. */
function parseBody(cursor: Cursor, opening?: number): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  for (;;) {
    cursor.takeNewlines();
    if (opening === undefined ? !cursor.peek() : cursor.take('}')) {
      return { attributes: [...attributes.values()], blocks };
    }
    const name = cursor.takeName();
    if (!name) throw cursor.unclosed(opening ?? 0, noItem(cursor.peek()));
    if (cursor.takeSeparator('=')) {
      const value = parseExpression(cursor);
      endLine(cursor, 'An argument');
      if (attributes.has(name.name)) {
        throw new HclFault(
          'duplicate_argument',
          `The argument ${shownName(name.name)} is already set in this body.`,
          name,
        );
      }
      attributes.set(name.name, { value, ...name });
    } else {
      blocks.push(parseBlock(cursor, name));
      endLine(cursor, 'A block');
    }
  }
}

function noItem(character: string): string {
  if (character === '"') return 'The name of an argument or a block cannot be quoted.';
  return character === '}' ? 'This } closes nothing.' : 'An argument (name = value) or a block must start here.';
}

function endLine(cursor: Cursor, item: string): void {
  if (cursor.takeNewlines() || !cursor.peek()) return;
  throw cursor.unexpected(`${item} must end with its line${cursor.sees(',') ? ', and takes no comma' : ''}.`);
}

function parseBlock(cursor: Cursor, type: Name): Block {
  const labels: Name[] = [];
  while (!cursor.take('{')) {
    const label = cursor.sees('"') ? parseLabel(cursor) : cursor.takeName();
    if (label) labels.push(label);
    else if (labels.length > 0) throw cursor.unexpected("A block's { must follow its labels, on the same line.");
    else throw cursor.unexpected('After a name comes = and a value, or the labels and { of a block, on the same line.');
  }
  const opening = cursor.at - 1;
  const isOneLine = !['\n', '}', ''].includes(cursor.peek());
  const body = isOneLine ? parseOneLine(cursor, opening) : cursor.nested(() => parseBody(cursor, opening));
  return { labels, ...type, ...body };
}

function parseLabel(cursor: Cursor): Name {
  const label = parseQuoted(cursor);
  if (label.type !== 'literal') throw cursor.fault('A label cannot hold ${…} or %{…}.', label);
  return { name: String(label.value), from: label.from, to: label.to };
}

function parseOneLine(cursor: Cursor, opening: number): Body {
  const name = cursor.takeName();
  if (!name) throw cursor.unexpected(noItem(cursor.peek()));
  if (!cursor.takeSeparator('=')) {
    throw cursor.unexpected('A block on one line holds one argument (name = value), and no other block.');
  }
  const value = parseExpression(cursor);
  if (!cursor.take('}')) throw cursor.unclosed(opening, ONE_ARGUMENT);
  return { attributes: [{ value, ...name }], blocks: [] };
}
