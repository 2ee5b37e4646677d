import { Command, CommanderError } from 'commander';

import { installedVersion } from '../process/installation.ts';
import { withoutValues } from './arguments.ts';
import { declareVerbs } from './verbs.ts';

const WRONG_USAGE = 2;

const program = new Command('reins')
  .description('One policy for every AI agent, checked before it runs and enforced on every tool call.')
  .version(installedVersion())
  .enablePositionalOptions()
  .showHelpAfterError('Add --help to see the usage.')
  .configureOutput({ outputError: (complaint, write) => write(withoutValues(complaint)) })
  .exitOverride();
declareVerbs(program);

let wantsJson = false;
program.hook('preAction', (_program, verb) => {
  wantsJson = verb.opts().json === true;
});

process.stdout.on('error', (failure: NodeJS.ErrnoException) => {
  // The reader of a pipe, such as `head`, has seen enough.
  if (failure.code === 'EPIPE') process.exit();
  console.error(`error: The output could not be written (${failure.code}).`);
  process.exit(1);
});

async function explain(failure: unknown): Promise<void> {
  if (failure instanceof CommanderError) {
    process.exitCode = failure.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    const [{ report }, { refusalOf }] = await Promise.all([import('./report.ts'), import('./failure.ts')]);
    process.exitCode = report(refusalOf(failure).diagnostics, { json: wantsJson });
  }
}

let isFinished = false;
void program
  .parseAsync()
  .catch(explain)
  .then(() => (isFinished = true));
// With nothing left to do, Node would still take its heap apart. A verb that waits for what can never come has failed.
process.on('beforeExit', () => process.exit(isFinished ? process.exitCode : 1));
