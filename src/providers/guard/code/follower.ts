// Follows inline code far enough to see which paths and commands reach the calls that matter. It knows strings,
// lists, variables and calls, which these languages write much alike, and steps over everything else.
import { names, SOME, UNKNOWN } from '../facts/text.ts';
import { BEHAVIOURS, filledIn, type Value } from './calls.ts';
import { liftFunctions } from './functions.ts';
import { CLOSERS, depthChange, isSpread, isToken, type Language, type Token, tokenise } from './tokens.ts';
import { type Group, listOf, memberOf, NOTHING_KNOWN, type Pass, resultOf, sumOf } from './values.ts';

const INTERPOLATION: Readonly<Record<Language, RegExp>> = {
  python: /\{([^{}]*)\}/g,
  javascript: /\$\{([^{}]*)\}/g,
  ruby: /#\{([^{}]*)\}/g,
  perl: /(\$\w+(?:\{\w+\})?)/g,
  php: /(\$\w+)/g,
};

/** The words that may follow a call with no arguments. */
const MODIFIERS = names('if unless while until for foreach or and do then else end');

const STATEMENT_STARTS = new Set(['\n', ';', 'const', 'let', 'var']);
/** In Python a statement may follow these on the same line, after a colon. */
const BLOCK_WORDS = names('else try except finally');
const TYPE_SIGNS = names('[ ] < > , . |');
const LONGEST_TYPE = 24;

export class Follower {
  readonly #pass: Pass;
  readonly #tokens: readonly Token[];
  #at = 0;
  #returned: Value | undefined;

  constructor(tokens: readonly Token[], pass: Pass) {
    pass.runner.shell.recorder.spend(tokens.length);
    const { rest, lifted } = liftFunctions(pass.language, tokens);
    for (const definition of lifted) {
      // A body is copied once for each function around it.
      pass.runner.shell.recorder.spend(8 * definition.body.length);
      pass.functions.define(definition);
    }
    this.#pass = pass;
    this.#tokens = rest;
  }

  /** Follows all the code, and gives what it returns; or with `short`, the value of its first expression. */
  all(short: boolean): Value {
    const [first] = this.#group(undefined).args;
    return (short ? first : this.#returned) ?? NOTHING_KNOWN;
  }

  #is(text: string, ahead = 0): boolean {
    return isToken(this.#tokens[this.#at + ahead], text);
  }

  #take(...texts: string[]): boolean {
    const token = this.#tokens[this.#at];
    const found = token !== undefined && texts.includes(token.text) && isToken(token, token.text);
    if (found) this.#at++;
    return found;
  }

  /** The statements of a block, the arguments of a call and the elements of a list are all read alike. */
  #group(closer: string | undefined, named = new Map<string, Value>()): Group {
    return this.#pass.runner.shell.recorder.nested(() => {
      const args: Value[] = [];
      if (this.#pass.language === 'python' && closer) this.#bindComprehension();
      for (
        let token = this.#tokens[this.#at];
        token && !(closer && this.#take(closer));
        token = this.#tokens[this.#at]
      ) {
        if (this.#is('for')) this.#loopHead();
        else if (this.#take('return')) this.#returned = this.#expression();
        else if (this.#field(token, closer, named) || this.#assignment(token, closer)) continue;
        else if (this.#take('{')) this.#group('}', named);
        else if (token.kind === 'symbol' && !CLOSERS[token.text]) this.#at++;
        else {
          const spread = isSpread(this.#tokens[this.#at - 1]);
          const shorthand = closer === '}' && (this.#is(',', 1) || this.#is('}', 1));
          const value = this.#expression();
          if (shorthand) named.set(token.text, value);
          if (this.#take('as')) this.#pass.variables.set(this.#tokens[this.#at]?.text ?? '', value);
          if (value.name && this.#take('=')) this.#pass.variables.set(`.${value.name}`, this.#expression());
          for (const each of spread && value.items ? value.items.map((text) => ({ text })) : [value]) args.push(each);
        }
      }
      return { args, named };
    });
  }

  /** Reads an object's field or a keyword argument, if one starts here. Neither sets a variable. */
  #field({ kind, text }: Token, closer: string | undefined, named: Map<string, Value>): boolean {
    const isKeyword = closer === ')' && this.#pass.language === 'python' && this.#is('=', 1);
    if (kind === 'symbol' || !(isKeyword || (closer === '}' && this.#is(':', 1) && !this.#is('=', 3)))) return false;
    this.#at += 2;
    const value = this.#expression();
    named.set(text, value);
    // `const { rmSync: wipe } = fs` gives a function another name.
    if (!isKeyword && kind === 'name' && value.name && BEHAVIOURS.has(text))
      this.#pass.variables.set(value.name, { text: UNKNOWN, name: text });
    return true;
  }

  /** Reads `a = …`, `a: Type = …`, `a += …`, `a /= …`, `a of …` or `a, b = …, …`, if one starts here. */
  #assignment({ kind, text }: Token, closer: string | undefined): boolean {
    if (kind !== 'name') return false;
    const { variables, element, language } = this.#pass;
    const previous = this.#tokens[this.#at - 1]?.text ?? ';';
    const after = (length: number) => {
      this.#at += length;
      return this.#expression();
    };
    const startsStatement = STATEMENT_STARTS.has(previous) && !BLOCK_WORDS.has(text);
    const typed = startsStatement && this.#is(':', 1) ? this.#typedLength() : 0;
    const old = variables.get(text) ?? NOTHING_KNOWN;
    this.#pass.runner.shell.recorder.spend(old.items?.length ?? 0);
    if (this.#is('=', 1)) variables.set(text, after(2));
    else if (this.#is('of', 1)) variables.set(text, element(after(2)));
    else if (this.#is('+', 1) && this.#is('=', 2)) variables.set(text, sumOf(old, after(3)));
    else if (this.#is('/', 1) && this.#is('=', 2)) variables.set(text, { text: `${old.text}/${after(3).text}` });
    else if (typed > 0) variables.set(text, after(typed));
    else return startsStatement && language === 'python' && !closer && this.#unpacking();
    return true;
  }

  /** How many tokens `a: list[str] =` has, or 0 if that is not what stands here. */
  #typedLength(): number {
    const ahead = this.#tokens.slice(this.#at + 2, this.#at + LONGEST_TYPE);
    const end = ahead.findIndex(({ kind, text }) => kind !== 'name' && !TYPE_SIGNS.has(text));
    return end > 0 && isToken(ahead[end], '=') ? end + 3 : 0;
  }

  #unpacking(): boolean {
    let last = 0;
    while (this.#is(',', last + 1)) last += 2;
    if (!this.#is('=', last + 1)) return false;
    const targets = this.#tokens.slice(this.#at, this.#at + last + 1).filter((_, at) => at % 2 === 0);
    this.#at += last + 2;
    const { args } = this.#bareArguments();
    const values = args.length > 1 ? args : (args[0]?.items?.map((text) => ({ text })) ?? []);
    for (const [at, { text }] of targets.entries()) this.#pass.variables.set(text, values[at] ?? NOTHING_KNOWN);
    return true;
  }

  /** `for a, b in VALUE`: the first name gets the value, and the others stand for plain names, as with `os.walk`. */
  #loopHead(): void {
    const variables: string[] = [];
    do {
      this.#at++;
      variables.push(this.#tokens[this.#at]?.text ?? '');
    } while (this.#is(',', 1) && ++this.#at);
    if (!this.#is('in', 1)) return;
    this.#at += 2;
    const value = this.#expression();
    for (const [at, name] of variables.entries())
      this.#pass.variables.set(name, at === 0 ? this.#pass.element(value) : { text: SOME });
  }

  /** A comprehension uses its variable before it says what it holds, so its `for` is read first. */
  #bindComprehension(): void {
    const start = this.#at;
    for (let depth = 0; depth >= 0 && this.#at < this.#tokens.length; this.#at++) {
      this.#pass.runner.shell.recorder.spend(1);
      depth += depthChange(this.#tokens[this.#at]);
      if (depth > 0 || !this.#is('for')) continue;
      this.#loopHead();
      break;
    }
    this.#at = start;
  }

  /** `list.forEach((item) => …)`: the callback's first parameter holds the list's elements. */
  #bindCallback(list: Value): void {
    const parameter = this.#tokens
      .slice(this.#at, this.#at + 4)
      .find(({ kind, text }) => kind === 'name' && !/^(?:async|function)$/.test(text));
    if (!parameter) return;
    const { functions, variables, element } = this.#pass;
    if (functions.has(parameter.text) && this.#is(')', 1) && this.#take(parameter.text))
      functions.call(parameter.text, { args: [element(list)], named: new Map() });
    else variables.set(parameter.text, element(list));
  }

  #expression(): Value {
    let value = this.#chain();
    const joinsWithDot = this.#pass.language === 'perl' || this.#pass.language === 'php';
    for (;;) {
      this.#pass.runner.shell.recorder.spend(value.items?.length ?? 0);
      if (this.#take('+') || (joinsWithDot && this.#take('.'))) value = sumOf(value, this.#chain());
      else if (this.#take('/')) value = { text: `${value.text}/${this.#chain().text}` };
      else if (this.#take('%')) {
        const { text, items = [text] } = this.#chain();
        value = { text: filledIn(value.text, /%[sd]/, items, this.#pass.runner) };
      } else if (this.#take('||', '??', 'or')) {
        const fallback = this.#chain();
        if (value.text === UNKNOWN) value = fallback;
      } else return value;
    }
  }

  /** A value, and the members, calls and indexes that follow it. */
  #chain(): Value {
    while (this.#take('await', 'new'));
    const start = this.#tokens[this.#at];
    let receiver: Value | undefined;
    let value = this.#primary();
    let member = start?.kind === 'name' ? (value.name ?? start.text) : undefined;
    const dots = this.#pass.language === 'perl' || this.#pass.language === 'php' ? ['::', '->'] : ['.', '?.', '::'];
    for (;;) {
      this.#pass.runner.shell.recorder.spend(value.text.length + (value.items?.length ?? 0));
      if (this.#take('(')) {
        if (receiver && (member === 'forEach' || member === 'map')) this.#bindCallback(receiver);
        value = resultOf(this.#pass, member, receiver, this.#group(')'));
      } else if (member && this.#takesBareArguments())
        value = resultOf(this.#pass, member, receiver, this.#bareArguments());
      else if (this.#take('[')) value = memberOf(this.#pass, value, this.#group(']').args[0]?.text ?? '');
      else if (value.name === '$ENV' && this.#take('{')) {
        const [key] = this.#group('}').args;
        value = memberOf(this.#pass, value, key?.name ?? key?.text ?? '');
      } else if (this.#tokens[this.#at + 1]?.kind === 'name' && this.#take(...dots)) {
        [receiver, member] = [value, this.#tokens[this.#at++]?.text ?? ''];
        value = memberOf(this.#pass, receiver, member);
        continue;
      } else return value;
      // A module may itself be a function.
      member = member === 'require' ? value.name : undefined;
    }
  }

  /** Perl and Ruby may leave out a call's brackets, and so does a tagged template. */
  #takesBareArguments(): boolean {
    const { kind, text = '' } = this.#tokens[this.#at] ?? {};
    const known = BEHAVIOURS.has(this.#tokens[this.#at - 1]?.text ?? '');
    if (this.#pass.language === 'javascript') return known && kind === 'template';
    return (
      known &&
      (this.#pass.language === 'perl' || this.#pass.language === 'ruby') &&
      (kind === 'string' || kind === 'template' || (kind === 'name' && !MODIFIERS.has(text)))
    );
  }

  #bareArguments(): Group {
    const args: Value[] = [];
    do args.push(this.#pass.runner.shell.recorder.nested(() => this.#expression()));
    while (this.#take(','));
    return { args, named: new Map() };
  }

  #primary(): Value {
    const token = this.#tokens[this.#at];
    if (!token || (token.kind === 'symbol' && !CLOSERS[token.text])) return NOTHING_KNOWN;
    this.#at++;
    switch (token.kind) {
      case 'name':
        // A function that is handed on may be called with anything.
        if (!this.#is('(')) this.#pass.functions.call(token.text);
        if (token.text === '__dirname') return { text: this.#pass.runner.shell.cwd };
        return (
          this.#pass.variables.get(token.text) ?? {
            text: /^\d+$/.test(token.text) ? token.text : UNKNOWN,
            name: token.text,
          }
        );
      case 'string':
        return { text: token.text };
      case 'template':
        return { text: this.#interpolated(token.text) };
      case 'command':
        return { text: this.#pass.runner.script(this.#interpolated(token.text)) };
      case 'symbol': {
        const { args, named } = this.#group(CLOSERS[token.text]);
        if (token.text === '{') return { text: UNKNOWN, fields: named };
        if (token.text === '(' && args.length === 1) return args[0] ?? NOTHING_KNOWN;
        return listOf(args);
      }
    }
  }

  #interpolated(template: string): string {
    const { language } = this.#pass;
    return template.replace(
      INTERPOLATION[language],
      (_, code: string) => new Follower(tokenise(language, code), this.#pass).all(true).text,
    );
  }
}
