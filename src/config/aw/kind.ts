import { isDeepStrictEqual } from 'node:util';
import { builtinName, type Plan, type ProviderConfig, type ProviderSpec } from '../../engine/plan.ts';
import type { FileKind } from '../trust/ledger.ts';
import { loadPlan } from './load.ts';
import type { CheckBuiltin } from './relations.ts';

export interface BuiltinConfigs {
  readonly checkBuiltin: CheckBuiltin;
  /** Whether the one change between two valid configs of a built-in is that it blocks more. */
  tightensBuiltin(name: string, before: ProviderConfig, after: ProviderConfig): boolean;
}

/** AW documents, for trust. Without `builtins`, no change counts as stricter. */
export function awKind(builtins?: BuiltinConfigs): FileKind<Plan> {
  const tightens = (before: ProviderSpec, after: ProviderSpec) => {
    const name = builtinName(after.argv);
    return name !== undefined && builtins?.tightensBuiltin(name, before.config, after.config) === true;
  };
  return {
    read(bytes, file) {
      const { plan, diagnostics } = loadPlan(bytes, { file, checkBuiltin: builtins?.checkBuiltin });
      return { document: plan, diagnostics };
    },
    commands: (plan) =>
      [...plan.agents.values(), ...plan.providers.values()]
        .map(({ argv }) => argv)
        .filter((argv) => !builtinName(argv)),
    compare(before, after) {
      const meaning = (providers: Plan['providers']) => ({ ...after, revision: before.revision, providers });
      if (isDeepStrictEqual(before, meaning(after.providers))) return 'same';
      // With each tightening taken back, nothing else may differ.
      const takenBack = Array.from(after.providers, ([id, provider]) => {
        const old = before.providers.get(id);
        return [
          id,
          old && failsClosed(after, id) && tightens(old, provider) ? { ...provider, config: old.config } : provider,
        ] as const;
      });
      return isDeepStrictEqual(before, meaning(new Map(takenBack))) ? 'stricter' : 'different';
    },
  };
}

/** Otherwise a rule that is slow enough to time the provider out would switch all its rules off. */
function failsClosed({ events }: Plan, provider: string): boolean {
  const steps = [...events.values()].flatMap((event) => event.steps);
  return steps.every(
    (step) => step.provider !== provider || !step.effects.includes('block') || step.onError === 'block',
  );
}
