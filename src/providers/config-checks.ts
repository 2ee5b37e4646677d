import { isDeepStrictEqual } from 'node:util';
import type { ProviderConfig } from '../engine/plan.ts';
import { builtinChecker } from './config-checker.ts';
import { readGuardConfig } from './guard/config.ts';
import { conditionFault } from './guard/policy/condition.ts';
import { selectsRule } from './guard/rules/ids.ts';

/** The static check of a built-in's config. Paths start inside `config`. */
export const checkBuiltin = builtinChecker(conditionFault);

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
