import type { Command } from 'commander';

/** Every verb and its flags, in the order that `--help` shows them. */
export function declareVerbs(_program: Command): void {}
