// Apart from builtins.ts, so that `validate` loads the built-ins' schemas and none of their rules.
import { type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { ProviderConfig } from '../engine/plan.ts';
import { type ConditionCheck, checkGuardConfig } from './guard/config.ts';
import { checkRedactConfig } from './redact/config.ts';

type ConfigCheck = (config: ProviderConfig, conditionFault: ConditionCheck) => readonly Diagnostic[];
type BuiltinCheck = (name: string, config: ProviderConfig) => readonly Diagnostic[];

const CONFIG_CHECKS = new Map<string, ConfigCheck>([
  ['guard', checkGuardConfig],
  ['redact', checkRedactConfig],
]);

export function builtinChecker(conditionFault: ConditionCheck): BuiltinCheck {
  return (name, config) => {
    const check = CONFIG_CHECKS.get(name);
    if (check) return check(config, conditionFault);
    const names = [...CONFIG_CHECKS.keys()];
    return [error('unknown_builtin', `The built-in providers are: ${names.join(', ')}.${didYouMean(name, names)}`)];
  };
}

/**
 * The result of `use(checkBuiltin)`. The language of conditions takes as long to load as the rest of a validation, so
 * it is loaded, and `use` called again, only if a rule has one.
 */
export async function withBuiltinCheck<Result>(use: (checkBuiltin: BuiltinCheck) => Result): Promise<Result> {
  let hasConditions = false;
  const result = use(
    builtinChecker(() => {
      hasConditions = true;
      return undefined;
    }),
  );
  return hasConditions ? use(builtinChecker((await import('./guard/policy/condition.ts')).conditionFault)) : result;
}
