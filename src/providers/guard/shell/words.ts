import {
  forEachChild,
  type HereDoc,
  type ParsedScript,
  parse,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { baseName, parentOf } from '../facts/paths.ts';
import { STEP_WORK } from '../facts/recorder.ts';
import { asGlob, BREAK, DEEP, ONE, QUOTED, SOME, STAR } from '../facts/text.ts';
import { parameterValues, variableValues } from './parameters.ts';
import type { Shell } from './shell.ts';

/** Follows a substitution's commands in a subshell, and gives what they would print. */
type Substitute = (script: ParsedScript, shell: Shell, stdin: string | undefined) => string;

const MOST_COMBINATIONS = 64;
/** Each is a copy of the whole text. */
const MOST_HERE_COMBINATIONS = 4;
/** An escape, `$NAME`, `${NAME}`, or the start of any other expansion. */
const HERE_EXPANSION = /\\([$`\\\n])|\$(?:([A-Za-z_]\w*|[\d@*#?$!-])|\{([A-Za-z_]\w*)\}|[({[\\])|`/g;

/** Every head with every tail; past a limit, only enough pairs for each to appear once. */
function combine(heads: readonly string[], tails: readonly string[], most: number): string[] {
  if (tails.length === 1) return heads.map((head) => head + tails[0]);
  if (heads.length * tails.length <= most) return heads.flatMap((head) => tails.map((tail) => head + tail));
  const length = Math.max(heads.length, tails.length);
  return Array.from({ length }, (_, at) => `${heads[at % heads.length]}${tails[at % tails.length]}`);
}

/** The choices in `{a,b}`, as source text. */
function braceChoices(brace: string): string[] {
  const choices: string[] = [];
  let [start, depth, quote] = [1, 0, ''];
  for (let at = 1; at < brace.length - 1; at++) {
    const character = brace.charAt(at);
    if (character === '\\' && quote !== "'") at++;
    else if (quote) quote = character === quote ? '' : quote;
    else if (`'"`.includes(character)) quote = character;
    else if ('{('.includes(character)) depth++;
    else if ('})'.includes(character)) depth--;
    else if (character === ',' && depth === 0) {
      choices.push(brace.slice(start, at));
      start = at + 1;
    }
  }
  // With no comma it is a sequence, such as {1..9}.
  return choices.length === 0 ? [SOME] : [...choices, brace.slice(start, -1)];
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}

/** Expands the words of one command. Where a variable may hold several values, so does the result. */
export class Expander {
  readonly #shell: Shell;
  readonly #stdin: string | undefined;
  readonly #substitute: Substitute;

  constructor(shell: Shell, stdin: string | undefined, substitute: Substitute) {
    this.#shell = shell;
    this.#stdin = stdin;
    this.#substitute = substitute;
  }

  /** The arguments that a word becomes. */
  fields(word: Word): string[] {
    const brace = word.parts?.find((part) => part.type === 'BraceExpansion');
    if (brace) return this.#shell.recorder.nested(() => this.#braces(word, brace));
    const values = this.#word(word, true);
    if (!word.parts) return values;
    return values
      .flatMap((value) => value.split(BREAK))
      .filter(Boolean)
      .map((field) => field.replaceAll(QUOTED, ''));
  }

  /** A word that is neither split nor matched against files, as on the right of `=`. */
  values(word: Word): string[] {
    return this.#word(word, false);
  }

  hereDocument({ body, delimiter, operator }: HereDoc): string {
    this.#shell.recorder.spend(body.text.length);
    const text = delimiter?.quoted
      ? body.text
      : (
          this.#withVariables(body.text) ??
          (body.parts ? this.#parts(body.parts, false, MOST_HERE_COMBINATIONS).join('\n') : body.text)
        ).replaceAll(BREAK, ' ');
    return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
  }

  /** Follows the substitutions in a test or a sum, whose own value does not matter. */
  substitutionsIn(node: SyntaxNode): void {
    // A long sum is a deep tree, so this keeps its own stack.
    const pending = [node];
    for (let next = pending.pop(); next; next = pending.pop()) {
      this.#shell.recorder.spend(STEP_WORK / 8);
      if (next.type === 'Script') this.#output(next);
      else forEachChild(next, (child) => pending.push(child));
    }
  }

  /**
   * A here-document's text, if it expands nothing but variables that have one value. Long ones mostly do, and the
   * parser builds its parts a character at a time.
   */
  #withVariables(body: string): string | undefined {
    let [text, done] = ['', 0];
    for (const { 0: found, 1: escaped, 2: bare, 3: name = bare, index } of body.matchAll(HERE_EXPANSION)) {
      const values = name ? variableValues(name, this.#shell) : escaped ? [escaped === '\n' ? '' : escaped] : [];
      if (values[0] === undefined || values.length > 1) return undefined;
      this.#shell.recorder.spend(values[0].length);
      text += body.slice(done, index) + values[0];
      done = index + found.length;
    }
    return text + body.slice(done);
  }

  #braces(word: Word, brace: WordPart): string[] {
    const [before, after] = [word.text.slice(0, brace.pos - word.pos), word.text.slice(brace.end - word.pos)];
    return braceChoices(brace.text).flatMap((choice) => {
      this.#shell.recorder.spend(4 * STEP_WORK + before.length + choice.length + after.length);
      const command = parse(`: ${before}${choice}${after}`).commands[0]?.command;
      return command?.type === 'Command'
        ? command.args.flatMap((arg) => (arg.type === 'Word' ? this.fields(arg) : []))
        : [];
    });
  }

  #word(word: Word, split: boolean): string[] {
    this.#shell.recorder.spend(word.text.length);
    const values = word.parts ? this.#parts(word.parts, split) : [word.value];
    const tilde = word.text.includes('~') ? /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(word.text) : null;
    if (!tilde) return values;
    return values.map((value) => (tilde[1] ?? '') + this.#homeOf(tilde[2] ?? '') + value.slice(tilde[0].length));
  }

  #homeOf(user: string): string {
    const { home } = this.#shell;
    if (user === '' || user === baseName(home)) return home;
    if (user === '+' || user === '-') return variableValues(user === '+' ? 'PWD' : 'OLDPWD', this.#shell)[0] ?? '';
    return user === 'root' ? '/root' : `${parentOf(home) === '/Users' ? '/Users' : '/home'}/${user}`;
  }

  #parts(parts: readonly WordPart[], split: boolean, most = MOST_COMBINATIONS): string[] {
    let values = [''];
    for (const [at, part] of parts.entries()) {
      // `?*` and `[a-z]*` match nearly all that `*` does.
      if (
        split &&
        part.type === 'Glob' &&
        parts[at + 1]?.text === '*' &&
        /^(?:\?|\[a-z[\w-]*\]|\[[!^]\.\])$/.test(part.text.slice(0, 32))
      )
        continue;
      const tails = this.#part(part, split);
      const size = tails.reduce((sum, tail) => sum + tail.length + 1, 0);
      this.#shell.recorder.spend(size * Math.min(values.length, MOST_COMBINATIONS) + values.length);
      values = combine(values, tails, most);
    }
    return values;
  }

  #part(part: WordPart, split: boolean): readonly string[] {
    const quoted = (value: string) => (split ? QUOTED + value : value);
    const unquoted = (value: string) => (split ? asGlob(value).replace(/[ \t\n]+/g, BREAK) : value);
    switch (part.type) {
      case 'Literal':
        return [part.value];
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [quoted(part.value)];
      case 'DoubleQuoted':
      case 'LocaleString':
        return this.#parts(part.parts, false).map((value) => (part.text === '"$@"' ? value : quoted(value)));
      case 'Glob':
        if (!split) return [part.value];
        if (part.kind === 'star') return [part.text === '**' ? `${DEEP}/${STAR}` : STAR];
        this.substitutionsIn(part);
        return [ONE];
      case 'ExtendedGlob':
        this.substitutionsIn(part);
        // `*(…)` is also how zsh qualifies a `*`.
        return '!*'.includes(part.operator) ? [STAR] : part.pattern.split('|').map(asGlob);
      case 'BraceExpansion':
        this.substitutionsIn(part);
        return [part.text];
      case 'SimpleExpansion':
        return variableValues(part.text.slice(1), this.#shell).map(unquoted);
      case 'ParameterExpansion':
        return this.#shell.recorder
          .nested(() => parameterValues(part, this.#shell, (word) => this.values(word)))
          .map(unquoted);
      case 'CommandExpansion':
        return [unquoted(withoutFinalNewlines(this.#output(part.script)))];
      case 'ArithmeticExpansion':
        this.substitutionsIn(part);
        return [SOME];
      case 'ProcessSubstitution':
        return [this.#pipe(part.script, part.text[0] === '>')];
    }
  }

  /** The path that stands for `<(script)`, or for `>(script)`, which is followed once its input is known. */
  #pipe(script: ParsedScript | undefined, takesInput: boolean): string {
    const { contents, pipes, later } = this.#shell.recorder;
    const output = takesInput ? '' : this.#output(script);
    const path = `/dev/fd/${63 + contents.size}`;
    contents.set(path, output);
    if (!takesInput || !script) return path;
    const shell = this.#shell.fork();
    const follow = (input: string | undefined) => pipes.delete(path) && this.#substitute(script, shell, input);
    pipes.set(path, follow);
    later.push(() => follow(this.#stdin));
    return path;
  }

  #output(script: ParsedScript | undefined): string {
    return script ? this.#substitute(script, this.#shell.fork(), this.#stdin) : '';
  }
}
