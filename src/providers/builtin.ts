import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Call, Scene } from '../engine/call.ts';
import type { ProviderConfig } from '../engine/plan.ts';
import type { Effect, Operation } from '../engine/provider.ts';

/** A provider that ships with Reins. The daemon calls it in-process; `reins provider NAME` serves it on stdio. */
export interface Builtin {
  readonly operations: readonly Operation[];
  /** Static, for `validate`: reads no file and starts nothing. Paths start inside `config`. */
  checkConfig(config: ProviderConfig): readonly Diagnostic[];
  /** Compiles a config that `checkConfig` accepted. Called once for a launch, and once in each worker. */
  bind(config: ProviderConfig, scene: Scene): BoundBuiltin;
}

export interface BoundBuiltin {
  /** The checks that admission adds to `checkConfig`, such as running a rule's examples. */
  selfTest?(): readonly Diagnostic[];
  /** Called as a launch begins. A dry run is not warmed, and then `run` does this work if it needs it. */
  warm?(): void;
  /** Takes time in proportion to the call's size. It may read files, and changes nothing. */
  run(operation: string, call: Call): readonly Effect[];
}
