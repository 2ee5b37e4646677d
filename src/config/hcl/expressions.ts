import type { Cursor } from './cursor.ts';
import type { BinaryOperator, Expression, Loop, Name, ObjectItem, Step } from './syntax.ts';
import { parseHeredoc, parseQuoted } from './templates.ts';

/** The loosest first. Within a level, an operator comes before any that it starts with. */
const PRECEDENCE: readonly (readonly BinaryOperator[])[] = [
  ['||'],
  ['&&'],
  ['==', '!='],
  ['<=', '>=', '<', '>'],
  ['+', '-'],
  ['*', '/', '%'],
];
const OPERATOR_STARTS = new Set(PRECEDENCE.flat().map((operator) => operator.charAt(0)));
const KEYWORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
/** HCL takes all of `1.2.3` as one token, and then refuses it. */
const NUMBER_TOKEN = /\d(?:[\d.]*\d)?(?:\.*[eE][+-]?\d(?:[\d.]*\d)?){0,2}/y;

export function parseExpression(cursor: Cursor): Expression {
  const test = parseOperations(cursor, 0);
  if (!cursor.take('?')) return test;
  return cursor.nested(() => {
    const yes = parseExpression(cursor);
    if (!cursor.takeSeparator(':')) throw cursor.unexpected('A conditional needs : and its second result here.');
    const no = parseExpression(cursor);
    return { type: 'conditional', test, yes, no, from: test.from, to: no.to };
  });
}

/** What follows the keyword `for`, up to the end of its collection. */
export function parseLoop(cursor: Cursor): Loop {
  const variable = () => {
    const name = cursor.takeName();
    if (!name) throw cursor.unexpected('A for needs the name of its variable here. As a key, write "for" in quotes.');
    return name.name;
  };
  const first = variable();
  const names = cursor.take(',') ? { keyName: first, valueName: variable() } : { valueName: first };
  if (!cursor.takeKeyword('in')) throw cursor.unexpected('A for needs the word in after its variables.');
  return { ...names, collection: parseExpression(cursor) };
}

function parseOperations(cursor: Cursor, level: number): Expression {
  const operators = PRECEDENCE[level];
  if (!operators) return parseOperand(cursor);
  const first = parseOperations(cursor, level + 1);
  if (!OPERATOR_STARTS.has(cursor.peek())) return first;
  const rest = [];
  for (;;) {
    const operator = operators.find((candidate) => cursor.take(candidate));
    if (!operator) return rest.length ? { type: 'operations', first, rest, from: first.from, to: cursor.end } : first;
    rest.push({ operator, operand: parseOperations(cursor, level + 1) });
  }
}

function parseOperand(cursor: Cursor): Expression {
  const source = parseTerm(cursor);
  const steps = parseSteps(cursor);
  return steps.length ? { type: 'traversal', source, steps, from: source.from, to: cursor.end } : source;
}

function parseSteps(cursor: Cursor): Step[] {
  const steps: Step[] = [];
  for (;;) {
    if (takeDot(cursor)) {
      if (!cursor.take('*')) {
        steps.push(parseAttributeStep(cursor));
        continue;
      }
      const each = [];
      while (takeDot(cursor)) each.push(parseAttributeStep(cursor));
      steps.push({ type: 'splat', each });
    } else if (!cursor.take('[')) {
      return steps;
    } else if (cursor.take('*')) {
      cursor.expect(']', 'A splat is written [*].');
      steps.push({ type: 'splat', each: cursor.nested(() => parseSteps(cursor)) });
    } else {
      steps.push({ type: 'index', key: parseEnclosed(cursor, ']') });
    }
  }
}

const takeDot = (cursor: Cursor) => cursor.peek() === '.' && !cursor.sees('...') && cursor.take('.');

function parseAttributeStep(cursor: Cursor): Step {
  const name = cursor.takeName();
  if (name) return { type: 'attribute', key: nameAsText(name) };
  const key = parseNumber(cursor);
  if (!key) throw cursor.unexpected('The name of an attribute must follow the dot.');
  if (cursor.text.slice(key.from, key.to).includes('.')) throw cursor.fault('Write each index in brackets.', key);
  return { type: 'index', key };
}

const nameAsText = ({ name, from, to }: Name): Expression => ({ type: 'literal', value: name, from, to });

function parseTerm(cursor: Cursor): Expression {
  const character = cursor.peek();
  const from = cursor.at;
  if (character === '"') return parseQuoted(cursor);
  if (cursor.sees('<<')) return parseHeredoc(cursor);
  if (cursor.take('(')) return { type: 'wrapped', inner: parseEnclosed(cursor, ')'), from, to: cursor.end };
  if (cursor.take('[')) return cursor.nested(() => parseTuple(cursor, from), 'ignored');
  if (cursor.take('{')) return cursor.nested(() => parseObject(cursor, from), 'seen');
  if (character === '-' || character === '!') {
    cursor.advance(1);
    const operand = cursor.nested(() => parseOperand(cursor));
    return { type: 'unary', operator: character, operand, from, to: operand.to };
  }
  const term = parseNumber(cursor) ?? parseNamed(cursor);
  if (!term) throw cursor.unexpected('A value must start here.');
  return term;
}

function parseNumber(cursor: Cursor): Expression | undefined {
  const from = cursor.start();
  const token = cursor.match(NUMBER_TOKEN)?.[0];
  if (token === undefined) return undefined;
  const literal = { type: 'literal', value: Number(token), from, to: cursor.end } as const;
  if (Number.isNaN(literal.value))
    throw cursor.fault('This is not a number. If it is text, put it in quotes.', literal);
  return literal;
}

function parseNamed(cursor: Cursor): Expression | undefined {
  const first = cursor.takeName();
  if (!first) return undefined;
  const { from, to } = first;
  let { name } = first;
  while (cursor.take('::')) {
    const part = cursor.takeName();
    if (!part) throw cursor.unexpected('The name of a function must follow the ::.');
    name += `::${part.name}`;
  }
  if (cursor.take('(')) return cursor.nested(() => parseCall(cursor, name, from), 'ignored');
  if (name !== first.name) throw cursor.unexpected('A function needs ( here.');
  const value = KEYWORDS.get(name);
  return value === undefined ? { type: 'variable', name, from, to } : { type: 'literal', value, from, to };
}

/** One expression after a bracket that has just been taken, and the bracket that closes it. */
function parseEnclosed(cursor: Cursor, closing: string): Expression {
  const opening = cursor.end - 1;
  return cursor.nested(() => {
    const inner = parseExpression(cursor);
    if (!cursor.take(closing)) throw cursor.unclosed(opening, `A closing ${closing} must come here.`);
    return inner;
  }, 'ignored');
}

function parseCall(cursor: Cursor, name: string, from: number): Expression {
  const opening = cursor.end - 1;
  const args = [];
  let expands = false;
  while (!cursor.take(')')) {
    args.push(parseExpression(cursor));
    expands = cursor.take('...');
    if (!cursor.sees(')') && (expands || !cursor.take(','))) {
      throw cursor.unclosed(opening, 'A comma or the closing ) must follow an argument.');
    }
  }
  return { type: 'call', name, args, expands, from, to: cursor.end };
}

function parseTuple(cursor: Cursor, from: number): Expression {
  if (cursor.takeKeyword('for')) return parseFor(cursor, from, ']');
  const items = [];
  while (!cursor.take(']')) {
    items.push(parseExpression(cursor));
    if (!cursor.sees(']') && !cursor.take(',')) {
      throw cursor.unclosed(from, 'A comma or the closing ] must follow an item of a list, even on a new line.');
    }
  }
  return { type: 'tuple', items, from, to: cursor.end };
}

function parseObject(cursor: Cursor, from: number): Expression {
  cursor.takeNewlines();
  if (cursor.takeKeyword('for')) return cursor.nested(() => parseFor(cursor, from, '}'), 'ignored');
  const items: ObjectItem[] = [];
  while (!cursor.take('}')) {
    if (!cursor.peek()) throw cursor.unclosed(from, '');
    const key = parseKey(cursor);
    if (!cursor.takeSeparator('=') && !cursor.takeSeparator(':')) {
      throw cursor.unclosed(from, 'An = and a value must follow the key of an object.');
    }
    items.push({ key, value: parseExpression(cursor) });
    if (!cursor.take(',') && cursor.peek() !== '\n' && !cursor.sees('}')) {
      throw cursor.unclosed(from, 'A comma, a new line or the closing } must follow an item of an object.');
    }
    cursor.takeNewlines();
  }
  return { type: 'object', items, from, to: cursor.end };
}

function parseKey(cursor: Cursor): Expression {
  const key = parseExpression(cursor);
  if (key.type === 'variable') return nameAsText(key);
  return key.type === 'literal' && key.value === null ? { ...key, value: 'null' } : key;
}

function parseFor(cursor: Cursor, from: number, closing: ']' | '}'): Expression {
  const loop = parseLoop(cursor);
  if (!cursor.takeSeparator(':')) throw cursor.unexpected('A for needs : after its collection.');
  const key = closing === '}' ? parseExpression(cursor) : undefined;
  if (key) cursor.expect('=>', 'A for that makes an object needs key => value.');
  const value = parseExpression(cursor);
  const groups = key !== undefined && cursor.take('...');
  const filter = cursor.takeKeyword('if') ? parseExpression(cursor) : undefined;
  if (!cursor.take(closing)) throw cursor.unclosed(from, `The closing ${closing} of the for must come here.`);
  return { type: 'for', loop, key, value, groups, filter, from, to: cursor.end };
}
