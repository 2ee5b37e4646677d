import { names } from '../facts/text.ts';

/** A command line, split in the usual way: `-abc` is three flags, and `--` ends the options. */
export class Options {
  readonly operands: string[] = [];
  /** Where in `operands` those after `--` begin, if there is one. */
  separator: number | undefined;
  readonly #given: { readonly name: string; readonly value: string | undefined }[] = [];

  constructor(args: readonly string[], valued: ReadonlySet<string>, leadingOnly: boolean) {
    let ended = false;
    for (let at = 0; at < args.length; at++) {
      const arg = args[at] ?? '';
      if (ended || arg[0] !== '-' || arg === '-') {
        this.operands.push(arg);
        ended ||= leadingOnly;
      } else if (arg === '--') {
        ended = true;
        this.separator = this.operands.length;
      } else if (arg[1] === '-' || valued.has(arg)) {
        const equals = arg.indexOf('=');
        if (equals > 0) this.#given.push({ name: arg.slice(0, equals), value: arg.slice(equals + 1) });
        else this.#given.push({ name: arg, value: valued.has(arg) ? args[++at] : undefined });
      } else {
        for (let letter = 1; letter < arg.length; letter++) {
          const name = `-${arg[letter]}`;
          const takesValue = valued.has(name);
          this.#given.push({ name, value: takesValue ? arg.slice(letter + 1) || args[++at] : undefined });
          if (takesValue) break;
        }
      }
    }
  }

  has(...wanted: string[]): boolean {
    return this.#given.some(({ name }) => wanted.includes(name));
  }

  /** GNU programs and git accept the start of a long option for the whole. */
  hasStartOf(long: string): boolean {
    return this.#given.some(({ name }) => name.length > 2 && long.startsWith(name));
  }

  values(...wanted: string[]): string[] {
    const found: string[] = [];
    for (const { name, value } of this.#given) if (value !== undefined && wanted.includes(name)) found.push(value);
    return found;
  }

  value(...wanted: string[]): string | undefined {
    return this.values(...wanted).at(-1);
  }
}

type OptionParser = (args: readonly string[]) => Options;

/** A parser for a program whose options may stand anywhere. `valued` lists those that take a value. */
export function options(valued = ''): OptionParser {
  const set = names(valued);
  return (args) => new Options(args, set, false);
}

/** A parser for a program whose options end at the first operand, as a wrapper's do. */
export function leadingOptions(valued = ''): OptionParser {
  const set = names(valued);
  return (args) => new Options(args, set, true);
}

/** For a program whose options all stand alone. */
export const flagsOf = options();
