// Follows inline code far enough to see which paths and commands reach the calls that matter. It knows strings,
// lists, variables and calls, which these languages write much alike, and steps over everything else.
import { parentOf } from '../facts/paths.ts';
import { DOWNLOADED, SOME, UNKNOWN } from '../facts/text.ts';
import { variableValues } from '../shell/parameters.ts';
import { BEHAVIOURS, type Runner, type Value } from './calls.ts';
import { type Language, type Token, tokenise } from './tokens.ts';

const NOTHING_KNOWN: Value = { text: UNKNOWN };
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };
const INTERPOLATION: Readonly<Record<Language, RegExp>> = {
  python: /\{([^{}]*)\}/g,
  javascript: /\$\{([^{}]*)\}/g,
  ruby: /#\{([^{}]*)\}/g,
  perl: /(\$\w+(?:\{\w+\})?)/g,
  php: /(\$\w+)/g,
};

export function followCode(language: Language, source: string, args: readonly string[], runner: Runner): undefined {
  if (source.trimStart().startsWith(DOWNLOADED)) runner.shell.runDownload();
  const variables = new Map<string, Value>([['argv', { text: UNKNOWN, items: ['', ...args] }]]);
  new Follower(language, source, variables, { ...runner, shell: runner.shell.fork(true) }).all();
}

interface Group {
  readonly args: Value[];
  readonly named: Map<string, Value>;
}

class Follower {
  readonly #language: Language;
  readonly #tokens: readonly Token[];
  readonly #variables: Map<string, Value>;
  readonly #runner: Runner;
  #at = 0;

  constructor(language: Language, source: string, variables: Map<string, Value>, runner: Runner) {
    runner.shell.recorder.spend(source.length * 4);
    this.#language = language;
    this.#tokens = tokenise(language, source);
    this.#variables = variables;
    this.#runner = runner;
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
    return this.#runner.shell.recorder.nested(() => {
      const args: Value[] = [];
      for (
        let token = this.#tokens[this.#at];
        token && !(closer && this.#take(closer));
        token = this.#tokens[this.#at]
      ) {
        const binds = token.kind === 'name' && ['=', 'in', 'of'].some((text) => this.#is(text, 1));
        if (binds || (token.kind === 'name' && closer === '}' && this.#is(':', 1))) {
          this.#at += 2;
          const value = this.#expression();
          named.set(token.text, value);
          if (binds) this.#variables.set(token.text, value);
        } else if (this.#take('{')) this.#group('}', named);
        else if (token.kind === 'symbol' && !CLOSERS[token.text]) this.#at++;
        else {
          const value = this.#expression();
          if (this.#take('as')) this.#variables.set(this.#tokens[this.#at]?.text ?? '', value);
          args.push(value);
        }
      }
      return { args, named };
    });
  }

  #expression(): Value {
    let value = this.#chain();
    const joinsWithDot = this.#language === 'perl' || this.#language === 'php';
    for (;;) {
      if (this.#take('+') || (joinsWithDot && this.#take('.'))) value = { text: value.text + this.#chain().text };
      else if (this.#take('/')) value = { text: `${value.text}/${this.#chain().text}` };
      else if (this.#take('||', '??', 'or')) {
        const fallback = this.#chain();
        if (value.text === UNKNOWN) value = fallback;
      } else return value;
    }
  }

  /** A value, and the members, calls and indexes that follow it. */
  #chain(): Value {
    while (this.#take('await', 'new'));
    let member = this.#tokens[this.#at]?.kind === 'name' ? this.#tokens[this.#at]?.text : undefined;
    let receiver: Value | undefined;
    let value = this.#primary();
    const dots = this.#language === 'perl' || this.#language === 'php' ? ['::', '->'] : ['.', '?.', '::'];
    for (;;) {
      this.#runner.shell.recorder.spend(value.text.length);
      if (this.#take('(')) value = this.#call(member, receiver, this.#group(')'));
      else if (member && this.#takesBareArguments())
        value = this.#call(member, receiver, { args: [this.#expression()], named: new Map() });
      else if (this.#take('[')) value = this.#member(value, this.#group(']').args[0]?.text ?? '');
      else if (value.name === '$ENV' && this.#take('{')) {
        const [key] = this.#group('}').args;
        value = this.#member(value, key?.name ?? key?.text ?? '');
      } else if (this.#tokens[this.#at + 1]?.kind === 'name' && this.#take(...dots)) {
        [receiver, member] = [value, this.#tokens[this.#at++]?.text ?? ''];
        value = this.#member(receiver, member);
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
      known && (this.#language === 'perl' || this.#language === 'ruby') && (kind === 'string' || kind === 'template')
    );
  }

  #primary(): Value {
    const token = this.#tokens[this.#at];
    if (!token || (token.kind === 'symbol' && !CLOSERS[token.text])) return NOTHING_KNOWN;
    this.#at++;
    switch (token.kind) {
      case 'name':
        if (token.text === '__dirname') return { text: this.#runner.shell.cwd };
        return (
          this.#variables.get(token.text) ?? { text: /^\d+$/.test(token.text) ? token.text : UNKNOWN, name: token.text }
        );
      case 'string':
        return { text: token.text };
      case 'template':
        return { text: this.#interpolated(token.text) };
      case 'command':
        return { text: this.#runner.script(this.#interpolated(token.text)) };
      case 'symbol': {
        const { args } = this.#group(CLOSERS[token.text]);
        if (token.text === '{') return NOTHING_KNOWN;
        if (token.text === '(' && args.length === 1) return args[0] ?? NOTHING_KNOWN;
        return { text: args[0]?.text ?? SOME, items: args.map(({ text }) => text) };
      }
    }
  }

  #interpolated(template: string): string {
    return template.replace(
      INTERPOLATION[this.#language],
      (_, code: string) => new Follower(this.#language, code, this.#variables, this.#runner).all().text,
    );
  }

  #member(owner: Value, key: string): Value {
    const { shell } = this.#runner;
    if (/^(?:environ|env|\$?ENV)$/.test(owner.name ?? '') && key !== 'get')
      return { text: variableValues(key, shell)[0] ?? UNKNOWN };
    if (key === 'argv') return this.#variables.get(key) ?? NOTHING_KNOWN;
    if (key === 'parent') return { text: owner.text === UNKNOWN ? UNKNOWN : parentOf(shell.resolve(owner.text)) };
    if (key === 'home' && owner.name === 'Dir') return { text: shell.home };
    const item = /^\d+$/.test(key) ? owner.items?.[Number(key)] : undefined;
    return item === undefined ? { text: owner.text === DOWNLOADED ? DOWNLOADED : UNKNOWN, name: key } : { text: item };
  }

  #call(name: string | undefined, receiver: Value | undefined, { args, named }: Group): Value {
    if (name === 'require' || name === 'import' || name === '__import__') {
      return {
        text: UNKNOWN,
        name:
          args[0]?.text
            .replace(/^node:/, '')
            .split('/')
            .at(-1) ?? '',
      };
    }
    if (name === 'split' && receiver)
      return { text: UNKNOWN, items: (receiver.name ? (args[0] ?? receiver) : receiver).text.split(' ') };
    this.#runner.shell.recorder.spend(
      args.reduce((sum, arg) => sum + (arg.items?.length ?? 0) * (receiver?.text.length ?? 1), 0),
    );
    const text = BEHAVIOURS.get(name ?? '')?.({ receiver, args, named, runner: this.#runner });
    return text === undefined ? NOTHING_KNOWN : { text };
  }
}
