import type { Builtin } from './builtin.ts';
import { redact } from './redact/index.ts';

/** By the NAME in `argv: [reins, provider, NAME]`. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map([['redact', redact]]);
