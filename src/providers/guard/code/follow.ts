// Follows inline code far enough to see which paths and commands reach the calls that matter. It knows strings,
// lists, variables and calls, which these languages write much alike, and steps over everything else.
import { DOWNLOADED, SOME, UNKNOWN } from '../facts/text.ts';
import { BEHAVIOURS, filledIn, type Runner, type Value } from './calls.ts';
import { type Language, type Token, tokenise } from './tokens.ts';
import { type Group, memberOf, NOTHING_KNOWN, type Pass, resultOf } from './values.ts';

const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };
const INTERPOLATION: Readonly<Record<Language, RegExp>> = {
  python: /\{([^{}]*)\}/g,
  javascript: /\$\{([^{}]*)\}/g,
  ruby: /#\{([^{}]*)\}/g,
  perl: /(\$\w+(?:\{\w+\})?)/g,
  php: /(\$\w+)/g,
};

/** A loop's body is not marked off, so the whole code is followed again for each element of its list. */
const MOST_PASSES = 8;

export function followCode(language: Language, source: string, args: readonly string[], runner: Runner): undefined {
  if (source.trimStart().startsWith(DOWNLOADED)) runner.shell.runDownload();
  const chooses = /\b(?:if|filter|unless)\b/.test(source);
  for (let [pass, passes] = [0, 1]; pass < passes; pass++) {
    const element = (list: Value): Value => {
      passes = Math.min(Math.max(passes, list.items?.length ?? 0), MOST_PASSES);
      const text = pass < MOST_PASSES - 1 ? list.items?.[pass] : undefined;
      return text === undefined ? list : { text };
    };
    const variables = new Map<string, Value>([['.argv', { text: UNKNOWN, items: ['', ...args] }]]);
    new Follower(source, {
      language,
      runner: { ...runner, shell: runner.shell.fork(true) },
      variables,
      chooses,
      element,
    }).all();
  }
}

class Follower {
  readonly #pass: Pass;
  readonly #tokens: readonly Token[];
  #at = 0;

  constructor(source: string, pass: Pass) {
    pass.runner.shell.recorder.spend(source.length);
    this.#pass = pass;
    this.#tokens = tokenise(pass.language, source);
  }

  /** Follows all the code, and gives the value of its first expression. */
  all(): Value {
    return this.#group(undefined).args[0] ?? NOTHING_KNOWN;
  }

  #is(text: string, ahead = 0): boolean {
    const token = this.#tokens[this.#at + ahead];
    return token?.text === text && (token.kind === 'symbol' || token.kind === 'name');
  }

  #take(...texts: string[]): boolean {
    const found = texts.some((text) => this.#is(text));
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
        const assigns = this.#is('=', 1);
        const binds = token.kind === 'name' && (assigns || this.#is('of', 1));
        if (this.#is('for')) this.#loopHead();
        else if (binds || (token.kind === 'name' && closer === '}' && this.#is(':', 1))) {
          this.#at += 2;
          const value = this.#expression();
          named.set(token.text, value);
          if (binds) this.#pass.variables.set(token.text, assigns ? value : this.#pass.element(value));
        } else if (this.#take('{')) this.#group('}', named);
        else if (token.kind === 'symbol' && !CLOSERS[token.text]) this.#at++;
        else {
          const value = this.#expression();
          if (this.#take('as')) this.#pass.variables.set(this.#tokens[this.#at]?.text ?? '', value);
          if (value.name && this.#take('=')) this.#pass.variables.set(`.${value.name}`, this.#expression());
          args.push(value);
        }
      }
      return { args, named };
    });
  }

  /** `for a, b in VALUE`: the first name gets the value, and the others stand for plain names, as with `os.walk`. */
  #loopHead(): void {
    const names: string[] = [];
    do {
      this.#at++;
      names.push(this.#tokens[this.#at]?.text ?? '');
    } while (this.#is(',', 1) && ++this.#at);
    if (!this.#is('in', 1)) return;
    this.#at += 2;
    const value = this.#expression();
    for (const [at, name] of names.entries())
      this.#pass.variables.set(name, at === 0 ? this.#pass.element(value) : { text: SOME });
  }

  /** A comprehension uses its variable before it says what it holds, so its `for` is read first. */
  #bindComprehension(): void {
    const start = this.#at;
    for (let depth = 0; depth >= 0 && this.#at < this.#tokens.length; this.#at++) {
      this.#pass.runner.shell.recorder.spend(1);
      const { kind, text = '' } = this.#tokens[this.#at] ?? {};
      if (kind === 'symbol') depth += CLOSERS[text] ? 1 : ')]}'.includes(text) ? -1 : 0;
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
    if (parameter) this.#pass.variables.set(parameter.text, this.#pass.element(list));
  }

  #expression(): Value {
    let value = this.#chain();
    const joinsWithDot = this.#pass.language === 'perl' || this.#pass.language === 'php';
    for (;;) {
      if (this.#take('+') || (joinsWithDot && this.#take('.'))) value = { text: value.text + this.#chain().text };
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
        value = resultOf(this.#pass, member, receiver, { args: [this.#expression()], named: new Map() });
      else if (this.#take('[')) value = memberOf(this.#pass, value, this.#group(']').args[0]?.text ?? '');
      else if (value.name === '$ENV' && this.#take('{')) {
        const [key] = this.#group('}').args;
        value = memberOf(this.#pass, value, key?.name ?? key?.text ?? '');
      } else if (this.#tokens[this.#at + 1]?.kind === 'name' && this.#take(...dots)) {
        [receiver, member] = [value, this.#tokens[this.#at++]?.text ?? ''];
        value = memberOf(this.#pass, receiver, member);
        continue;
      } else return value;
      member = undefined;
    }
  }

  /** Perl and Ruby may leave out a call's brackets. */
  #takesBareArguments(): boolean {
    const kind = this.#tokens[this.#at]?.kind;
    const known = BEHAVIOURS.has(this.#tokens[this.#at - 1]?.text ?? '');
    return (
      known &&
      (this.#pass.language === 'perl' || this.#pass.language === 'ruby') &&
      (kind === 'string' || kind === 'template')
    );
  }

  #primary(): Value {
    const token = this.#tokens[this.#at];
    if (!token || (token.kind === 'symbol' && !CLOSERS[token.text])) return NOTHING_KNOWN;
    this.#at++;
    switch (token.kind) {
      case 'name':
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
        return { text: args[0]?.text ?? SOME, items: args.map(({ text }) => text) };
      }
    }
  }

  #interpolated(template: string): string {
    return template.replace(
      INTERPOLATION[this.#pass.language],
      (_, code: string) => new Follower(code, this.#pass).all().text,
    );
  }
}
