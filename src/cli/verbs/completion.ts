import type { Command } from 'commander';
import { SCRIPTS } from '../completion/scripts.ts';
import { offersOf } from '../completion/table.ts';

export function completion(shell: keyof typeof SCRIPTS, program: Command): void {
  console.log(SCRIPTS[shell]([...offersOf(program)]));
}
