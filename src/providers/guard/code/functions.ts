// The functions that inline Python and JavaScript define. Each body is followed where it is called.
import { depthChange, isSpread, isToken, type Language, type Token } from './tokens.ts';

interface Parameter {
  readonly name: string;
  /** It takes all the remaining arguments, as a list. */
  readonly gathers: boolean;
  /** The code of its default value, if it has one. */
  readonly fallback: readonly Token[];
}

export interface Definition {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly body: readonly Token[];
  /** Its body is one expression, which it returns. */
  readonly short: boolean;
}

/** Where a definition's parts lie. Each range is from its first token to just past its last. */
interface Extent {
  readonly name: number;
  readonly signature: readonly [number, number];
  readonly body: readonly [number, number];
  readonly short: boolean;
}

/** How far ahead the end of a list of parameters is sought. */
const LONGEST_SIGNATURE = 100;

/** The first place from `from` that is outside all brackets and where `ends` holds or a bracket closes. */
function scan(tokens: readonly Token[], from: number, ends?: (at: number) => boolean, most = tokens.length): number {
  let at = from;
  for (let depth = 0; at < tokens.length && at < from + most; at++) {
    const change = depthChange(tokens[at]);
    if (depth === 0 && (change < 0 || ends?.(at))) break;
    depth += change;
  }
  return at;
}

function expressionEnd(tokens: readonly Token[], from: number): number {
  return scan(tokens, from, (at) => at > from && [';', ',', '\n'].some((end) => isToken(tokens[at], end)));
}

function pythonExtent(tokens: readonly Token[], at: number): Extent | undefined {
  const is = (place: number, text: string) => isToken(tokens[place], text);
  if (is(at + 1, '=') && is(at + 2, 'lambda')) {
    const colon = scan(tokens, at + 3, (place) => is(place, ':'), LONGEST_SIGNATURE);
    return { name: at, signature: [at + 3, colon], body: [colon + 1, expressionEnd(tokens, colon + 1)], short: true };
  }
  if (!is(at, 'def') || !is(at + 2, '(')) return undefined;
  const indent = tokens[is(at - 1, 'async') ? at - 1 : at]?.column ?? 0;
  const close = scan(tokens, at + 3, undefined, LONGEST_SIGNATURE);
  const dedents = (place: number) => is(place - 1, '\n') && !is(place, '\n') && (tokens[place]?.column ?? 0) <= indent;
  return {
    name: at + 1,
    signature: [at + 3, close],
    body: [close + 1, scan(tokens, close + 1, dedents)],
    short: false,
  };
}

function javascriptExtent(tokens: readonly Token[], at: number): Extent | undefined {
  const is = (place: number, text: string) => isToken(tokens[place], text);
  const declared = is(at, 'function') && is(at + 2, '(');
  if (!declared && !is(at + 1, '=')) return undefined;
  let open = is(at + 2, 'async') ? at + 3 : at + 2;
  const keyword = declared || is(open, 'function');
  if (keyword && !declared) open++;
  const bracketed = is(open, '(');
  const signature = bracketed
    ? ([open + 1, scan(tokens, open + 1, undefined, LONGEST_SIGNATURE)] as const)
    : ([open, open + 1] as const);
  const after = signature[1] + Number(bracketed);
  if (!is(after, keyword ? '{' : '=>')) return undefined;
  const start = keyword ? after : after + 1;
  const short = !is(start, '{');
  const end = short ? expressionEnd(tokens, start) : scan(tokens, start + 1) + 1;
  return { name: declared ? at + 1 : at, signature, body: [start, end], short };
}

function parametersIn(signature: readonly Token[]): Parameter[] {
  const parameters: Parameter[] = [];
  for (let at = 0; at < signature.length; ) {
    while (isToken(signature[at], '\n')) at++;
    const own = signature.slice(
      at,
      scan(signature, at, (place) => isToken(signature[place], ',')),
    );
    const gathers = isSpread(own[0]);
    const fallback = own.slice(scan(own, 0, (place) => isToken(own[place], '=')) + 1);
    parameters.push({ name: own[Number(gathers)]?.text ?? '', gathers, fallback });
    at += own.length + 1;
  }
  return parameters;
}

/** Takes the named functions out of the code. Those inside another stay in its body. */
export function liftFunctions(language: Language, tokens: readonly Token[]): { rest: Token[]; lifted: Definition[] } {
  const extentAt = language === 'python' ? pythonExtent : language === 'javascript' ? javascriptExtent : undefined;
  const [rest, lifted]: [Token[], Definition[]] = [[], []];
  for (let at = 0, token = tokens[0]; token; token = tokens[at]) {
    const extent = token.kind === 'name' ? extentAt?.(tokens, at) : undefined;
    if (extent) {
      const [name, body] = [tokens[extent.name]?.text ?? '', tokens.slice(...extent.body)];
      lifted.push({ name, parameters: parametersIn(tokens.slice(...extent.signature)), body, short: extent.short });
    }
    rest.push(extent ? { ...token, kind: 'symbol', text: ';' } : token);
    at = extent ? extent.body[1] : at + 1;
  }
  return { rest, lifted };
}
