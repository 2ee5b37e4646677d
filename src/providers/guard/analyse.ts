import type { FileAccess, Intent } from '../../engine/call.ts';
import { followCode } from './code/follow.ts';
import type { Facts } from './facts/facts.ts';
import { expandHome } from './facts/paths.ts';
import { LimitReached, Recorder, type Surroundings } from './facts/recorder.ts';
import { withoutMarks } from './facts/text.ts';
import { quote } from './programs/program.ts';
import { searchTree } from './programs/searchers.ts';
import { Shell } from './shell/shell.ts';
import { Variables } from './shell/variables.ts';
import { walkScript } from './shell/walk.ts';

/** In characters. The parser reads the whole text before any work is counted, and needs some hundred bytes for each. */
const LONGEST_CALL = 2 * 1024 * 1024;

/** Lists what a tool call would do. It runs nothing, and takes time in proportion to the call's size. */
export function analyse(intent: Intent, cwd: string, surroundings: Surroundings): Facts {
  const { command = '', script, workdir, env, files = [] } = intent;
  const size = files.reduce((sum, { path }) => sum + path.length, command.length + (script?.source.length ?? 0));
  const recorder = new Recorder(surroundings, size);
  const shell = new Shell(recorder, cwd, new Variables(env ? { ...surroundings.env, ...env } : surroundings.env));
  try {
    if (size > LONGEST_CALL) throw new LimitReached();
    if (workdir) shell.cwd = shell.resolve(expandHome(withoutMarks(workdir), surroundings.home));
    for (const file of files) followFile(file, shell);
    if (command) walkScript(withoutMarks(command), shell);
    if (script) {
      followCode(script.language, withoutMarks(script.source), [], {
        shell,
        script: (source, where = shell.fork(true)) => walkScript(source, where),
        exec: (argv, where = shell.fork(true)) => walkScript(quote(argv), where),
      });
    }
    for (const trap of recorder.later) trap();
  } catch (thrown) {
    // A RangeError is the parser's stack, or a string, growing past what the engine allows.
    if (!(thrown instanceof LimitReached || thrown instanceof RangeError)) throw thrown;
    recorder.facts.gaps.add('limit');
  }
  return recorder.facts;
}

function followFile({ access, path, glob }: FileAccess, shell: Shell): void {
  const given = expandHome(withoutMarks(path), shell.recorder.surroundings.home);
  if (access === 'search') searchTree(shell, given || '.', glob ? [withoutMarks(glob)] : []);
  else shell.touch(access, given);
}
