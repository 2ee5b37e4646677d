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

  program
    .command('provider')
    .description('Serve a built-in as an aw-provider/v1alpha1 program: one request on stdin, one reply on stdout.')
    .argument('<name>', 'guard or redact')
    .action(lazily(async () => (await import('./verbs/provider.ts')).provider));
}
