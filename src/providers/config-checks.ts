// Apart from builtins.ts, so that `validate` loads the built-ins' schemas and none of their rules.
import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { ProviderConfig } from '../engine/plan.ts';
import { checkGuardConfig, readGuardConfig } from './guard/config.ts';
import { selectsRule } from './guard/rules/ids.ts';
import { checkRedactConfig } from './redact/config.ts';

const CONFIG_CHECKS = new Map<string, (config: ProviderConfig) => readonly Diagnostic[]>([
  ['guard', checkGuardConfig],
  ['redact', checkRedactConfig],
]);

/** The static check of a built-in's config. Paths start inside `config`. */
export function checkBuiltin(name: string, config: ProviderConfig): readonly Diagnostic[] {
  const check = CONFIG_CHECKS.get(name);
  if (check) return check(config);
  const names = [...CONFIG_CHECKS.keys()];
  return [error('unknown_builtin', `The built-in providers are: ${names.join(', ')}.${didYouMean(name, names)}`)];
}

/** Whether the one change between two valid configs is that blocking rules were added at the end of the guard's. */
export function tightensBuiltin(name: string, before: ProviderConfig, after: ProviderConfig): boolean {
  if (name !== 'guard') return false;
  const { rules: oldRules = [], ...oldRest } = readGuardConfig(before);
  const { rules = [], ...rest } = readGuardConfig(after);
  const added = rules.slice(oldRules.length);
  const allBlock = added.every(
    ({ id, mode = rest.mode }) => mode !== 'watch' && !rest.watch?.some((selector) => selectsRule(selector, id)),
  );
  return (
    added.length > 0 && allBlock && isDeepStrictEqual([rest, rules.slice(0, oldRules.length)], [oldRest, oldRules])
  );
}
