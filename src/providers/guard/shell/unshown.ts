// A file that only passes through text tools, into a count, a digest or the environment, has been shown to nobody.
import { baseName } from '../facts/paths.ts';
import { NAMES_ONLY, names, SOME } from '../facts/text.ts';
import { isTextTool } from '../programs/readers.ts';
import type { Shell } from './shell.ts';

/** How many facts there were when a part of the script began. */
interface Start {
  readonly commands: number;
  readonly files: number;
}

const PASSERS = names('xargs echo');
/** The files whose lines are `NAME=value`. */
const ASSIGNMENTS = /env|^credentials$|^\.(?:npmrc|pypirc|s3cfg|boto|databrickscfg)$|\.(?:vars|cnf|properties)$/i;

export function startOf({ recorder: { facts } }: Shell): Start {
  return { commands: facts.commands.length, files: facts.files.length };
}

/** Drops the reads that a part of the script made, if its output shows nothing of them and it did nothing else. */
export function forgetUnshownReads(shell: Shell, start: Start, output: string): void {
  const { commands, files } = shell.recorder.facts;
  if ((output !== SOME && output !== NAMES_ONLY) || files.length === start.files) return;
  const onlyRead = files.slice(start.files).every(({ access }) => access === 'read' || access === 'search');
  if (!onlyRead || !commands.slice(start.commands).every(({ program }) => isTextTool(program) || PASSERS.has(program)))
    return;
  for (const file of files.splice(start.files))
    if (output === NAMES_ONLY && !ASSIGNMENTS.test(baseName(file.path))) files.push(file);
}
