import type { ParameterExpansionPart, Word } from 'unbash';
import { baseName, matchesText } from '../facts/paths.ts';
import { asGlob, BREAK, hasGlob, isUnknown, SOME, STAR, shown, UNKNOWN } from '../facts/text.ts';
import type { Shell } from './shell.ts';

const NUMBERS = /^(?:[$!?#]|RANDOM|SECONDS|PPID|BASHPID|E?UID|EPOCHSECONDS|LINENO|HOSTNAME)$/;
/** Trying every cut of a value is quadratic, so long ones are not trimmed by a glob. */
const LONGEST_TRIMMED = 256;

/** The values that a parameter may have, or nothing if it is not set. An array's value holds all its elements. */
function lookUp(name: string, shell: Shell): readonly string[] | undefined {
  if (name === 'PWD') return [shell.cwd];
  if (name === '_') return [shell.lastArgument];
  if (name === '@' || name === '*') return shell.positional && [shell.positional.join(BREAK)];
  if (/^[1-9]\d*$/.test(name)) return shell.positional && [shell.positional[Number(name) - 1] ?? ''];
  return shell.variables.get(name) ?? (NUMBERS.test(name) ? [SOME] : undefined);
}

/** The agent's shell may have variables that the launch did not, so one that is not set is unknown, not empty. */
function presumed(name: string, shell: Shell): string {
  // On macOS it ends in a slash, which `${TMPDIR}name` relies on.
  if (/^(?:TMPDIR|TMP|TEMP|RUNNER_TEMP)$/.test(name)) return '/tmp/';
  if (name === 'IFS') return ' ';
  if (name === 'HOME') return shell.home;
  if (name === 'USER' || name === 'LOGNAME') return baseName(shell.home);
  if (name === 'SHELL' || name === 'BASH' || name === '0') return 'bash';
  return name === 'CLAUDE_PROJECT_DIR' ? shell.recorder.surroundings.projectRoot : UNKNOWN;
}

export function variableValues(name: string, shell: Shell): readonly string[] {
  return lookUp(name, shell) ?? [presumed(name, shell)];
}

function trimmed(value: string, operator: string, operand: string): string {
  const fromStart = operator[0] === '#';
  const pattern = asGlob(operand);
  if (!hasGlob(pattern)) {
    if (fromStart) return value.startsWith(pattern) ? value.slice(pattern.length) : value;
    return value.endsWith(pattern) ? value.slice(0, value.length - pattern.length) : value;
  }
  if (isUnknown(value) || value.length + pattern.length > LONGEST_TRIMMED) return UNKNOWN;
  for (let step = 0; step <= value.length; step++) {
    const size = operator.length === 2 ? value.length - step : step;
    const piece = fromStart ? value.slice(0, size) : value.slice(value.length - size);
    if (matchesText(pattern, piece)) return fromStart ? value.slice(size) : value.slice(0, value.length - size);
  }
  return value;
}

function element(value: string, index: string): string {
  if (index === '@' || index === '*') return value;
  return /^-?\d+$/.test(index) ? (value.split(BREAK).at(Number(index)) ?? '') : value;
}

/** The values of a `${…}`. `expand` gives those of a word inside it. */
export function parameterValues(
  part: ParameterExpansionPart,
  shell: Shell,
  expand: (word: Word) => readonly string[],
): readonly string[] {
  const { parameter, operation, prefix } = part;
  const text = (word: Word) => expand(word)[0] ?? '';
  if (prefix === '#') return [SOME];
  const name = prefix === '!' ? (lookUp(parameter, shell)?.[0] ?? '') : parameter;
  const index = part.index ? shown(text(part.index)) : '@';
  const set = lookUp(name, shell)?.map((value) => element(value, index));
  const values = set ?? [presumed(name, shell)];
  shell.recorder.spend(values.reduce((sum, value) => sum + value.length, 0));
  switch (operation?.type) {
    case undefined:
      return values;
    case 'Default': {
      const operand = expand(operation.operand);
      if (operation.operator.endsWith('?')) return values;
      const missing = set === undefined || (operation.operator[0] === ':' && set.every((value) => value === ''));
      if (operation.operator.endsWith('+')) return missing ? [''] : operand;
      if (missing && operation.operator.endsWith('=')) shell.variables.set(name, operand);
      return missing ? operand : values;
    }
    case 'Remove': {
      const operand = text(operation.operand);
      shell.recorder.spend(values.length * LONGEST_TRIMMED);
      // What is left of `*.zip` without its ending is some names, not all.
      const cut = values.map((value) => trimmed(value, operation.operator, operand));
      return operand.includes('/') ? cut : cut.map((value) => value.replaceAll(STAR, SOME));
    }
    case 'Replace': {
      const [pattern, replacement] = [text(operation.pattern), text(operation.replacement)];
      if (pattern === '' || hasGlob(asGlob(pattern))) return [UNKNOWN];
      return values.map((value) => {
        shell.recorder.spend((value.length * replacement.length) / pattern.length);
        return operation.operator === '//'
          ? value.split(pattern).join(replacement)
          : value.replace(pattern, () => replacement);
      });
    }
    case 'Slice': {
      const offset = Number(text(operation.offset));
      return name === '@' && shell.positional && offset >= 1
        ? [shell.positional.slice(offset - 1).join(BREAK)]
        : [UNKNOWN];
    }
    case 'CaseModification':
      return values;
    default:
      return [UNKNOWN];
  }
}
