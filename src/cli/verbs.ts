import type { Command } from 'commander';
import { lazily } from './action.ts';

/** Every verb and its flags, in the order that `--help` shows them. */
export function declareVerbs(program: Command): void {
  program
    .command('validate')
    .description('Check config files against every static rule. Starts nothing.')
    .argument('<file...>')
    .option('--json', 'print the report as JSON')
    .action(lazily(async () => (await import('./verbs/validate.ts')).validate));

  program
    .command('trust')
    .description('Approve the policy that applies here, and the project scripts it names.')
    .argument('[file]', 'approve this file instead')
    .option('--json', 'print the report as JSON')
    .action(lazily(async () => (await import('./verbs/trust.ts')).trust));
}
