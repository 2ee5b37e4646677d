#!/usr/bin/env node
import { Command, CommanderError } from 'commander';

import { Refusal } from '../diagnostics/diagnostic.ts';
import { installedVersion } from '../process/installation.ts';
import { declareVerbs } from './verbs.ts';

const WRONG_USAGE = 2;

const program = new Command('reins')
  .description('One policy for every AI agent, checked before it runs and enforced on every tool call.')
  .version(installedVersion())
  .enablePositionalOptions()
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();
declareVerbs(program);

let wantsJson = false;
program.hook('preAction', (_program, verb) => {
  wantsJson = verb.opts().json === true;
});

// The reader of a pipe, such as `head`, has seen enough.
process.stdout.on('error', (failure: NodeJS.ErrnoException) => {
  if (failure.code !== 'EPIPE') throw failure;
  process.exit();
});

try {
  await program.parseAsync();
} catch (failure) {
  if (failure instanceof CommanderError) {
    process.exitCode = failure.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    const [{ report }, { fileFailure }] = await Promise.all([import('./report.ts'), import('../process/files.ts')]);
    const refusal = failure instanceof Refusal ? failure : fileFailure(failure);
    if (!refusal) throw failure;
    process.exitCode = report(refusal.diagnostics, { json: wantsJson });
  }
}
