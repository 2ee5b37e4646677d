import type { Builtin } from './builtin.ts';
import { guard } from './guard/index.ts';
import { redact } from './redact/index.ts';

/** By the NAME in `argv: [reins, provider, NAME]`. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map([
  ['guard', guard],
  ['redact', redact],
]);
