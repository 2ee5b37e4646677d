// The short forms that users write in rules and exceptions.
import picomatch from 'picomatch';
import { isWithin } from '../../../engine/paths.ts';
import { realPath } from '../facts/disk.ts';
import type { CommandFact } from '../facts/facts.ts';
import { baseName, expandHome, matchesText, resolvePath } from '../facts/paths.ts';
import { STAR, shown } from '../facts/text.ts';

const GLOB_OPTIONS = { dot: true, strictBrackets: true, nonegate: true, noextglob: true };

export function isGlob(pattern: string): boolean {
  try {
    // Without `debug`, picomatch turns a pattern that it cannot compile into one that matches nothing.
    picomatch.makeRe(pattern, { ...GLOB_OPTIONS, debug: true });
    return pattern[0] !== '!';
  } catch {
    return false;
  }
}

export function nameMatcher(patterns: readonly string[]): (name: string) => boolean {
  const matches = picomatch([...patterns], GLOB_OPTIONS);
  return (name) => matches(name);
}

/** The words of a command pattern, or nothing if it is more than one simple command. */
export function commandWords(pattern: string): string[] | undefined {
  const words = pattern.match(/'[^']*'|"[^"]*"|\S+/g) ?? [];
  const quoted = (word: string) => /^(['"]).*\1$/s.test(word);
  if (words.length === 0 || words.some((word) => !quoted(word) && /['"|&;<>`]|\$\(/.test(word))) return undefined;
  return words.map((word) => (quoted(word) ? word.slice(1, -1) : word));
}

function wordMatcher(word: string): (arg: string) => boolean {
  if (/^-[a-zA-Z]+$/.test(word)) {
    return (arg) => arg === word || (/^-[a-zA-Z]+$/.test(arg) && [...word].every((letter) => arg.includes(letter)));
  }
  const pattern = word.replaceAll('*', STAR);
  return (arg) => matchesText(pattern, arg) || (word[0] === '-' && arg.startsWith(`${word}=`));
}

/** The program must be the same, its words must come in this order, and its options may stand anywhere. */
export function commandMatcher(patterns: readonly string[]): (command: CommandFact) => boolean {
  const compiled = patterns.map((pattern) => {
    const [program = '', ...rest] = commandWords(pattern) ?? [];
    const matchers = (options: boolean) => rest.filter((word) => (word[0] === '-') === options).map(wordMatcher);
    return { program: wordMatcher(baseName(program).toLowerCase()), options: matchers(true), words: matchers(false) };
  });
  return (command) =>
    compiled.some(({ program, options, words }) => {
      if (!program(command.program)) return false;
      const args = command.args.map(shown);
      const found = args.reduce((count, arg) => (words[count]?.(arg) ? count + 1 : count), 0);
      return found === words.length && options.every((option) => args.some(option));
    });
}

export interface PathPattern {
  /** Whether the path, or a folder above it, matches. */
  matches(path: string): boolean;
  /** The pattern's part before its first wildcard. Absent for a bare name, which matches at any depth. */
  readonly base: string | undefined;
}

/** As in .gitignore, a pattern with no slash before its end matches at any depth of `root`. */
export function pathPattern(pattern: string, root: string, home: string): PathPattern {
  const anywhere = !/\/./.test(pattern) && pattern[0] !== '~' && pattern[0] !== '/';
  const { base, glob } = picomatch.scan(anywhere ? `**/${pattern}` : pattern, { unescape: true });
  // Only the user's part is a glob: the project's own path may hold any character.
  const folder = realPath(resolvePath(root, expandHome(base, home)));
  const rest = glob.replace(/\/$/, '');
  const below = rest === '' || rest === '**' ? () => true : nameMatcher([rest, `${rest}/**`]);
  return {
    matches: (path) => isWithin(path, folder) && below(shown(path.slice(folder.length).replace(/^\//, ''))),
    base: anywhere ? undefined : folder,
  };
}
