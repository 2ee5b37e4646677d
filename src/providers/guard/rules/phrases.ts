// For tools whose danger lies in which subcommand and options they get, and in nothing that the analysis follows.
import type { CommandFact } from '../facts/facts.ts';
import { STAR } from '../facts/text.ts';

/** For each program, a pattern over its arguments, which are joined by spaces with one more at each end. */
export type Phrases = ReadonlyMap<string, RegExp>;

export function isRehearsal({ args }: CommandFact): boolean {
  return args.some((arg) =>
    /^(?:--?help|-h|help|--dry-?run(?:=(?:client|server|true))?|--generate-cli-skeleton)$/.test(arg),
  );
}

/** The options that may stand between a tool's subcommands, with their values. */
const GLOBAL_OPTIONS =
  / --(?:region|profile|endpoint-url|output|project|account|subscription|format|configuration|stage)[ =]\S+| --(?:quiet|debug|no-cli-pager)(?= )/g;

export function hasPhrase(table: Phrases, command: CommandFact): boolean {
  const pattern = table.get(command.program);
  if (!pattern || isRehearsal(command)) return false;
  const words = command.args.map((arg) => arg.replace(/\s/g, '_').replaceAll(STAR, '*'));
  return pattern.test(` ${words.join(' ')} `.replace(GLOBAL_OPTIONS, ''));
}
