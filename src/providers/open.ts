import type { Scene } from '../engine/call.ts';
import { builtinName, type ProviderSpec } from '../engine/plan.ts';
import type { Provider } from '../engine/provider.ts';
import { BuiltinProvider } from './inprocess/provider.ts';
import { ProgramProvider } from './program/provider.ts';

/** Binds one provider of a Plan to a launch. It starts nothing. `revision` is the Plan's. */
export function openProvider(spec: ProviderSpec, scene: Scene, revision: string): Provider {
  const name = builtinName(spec.argv);
  return name === undefined ? new ProgramProvider(spec, scene, revision) : new BuiltinProvider(name, spec, scene);
}
