import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { hasErrors } from '../../diagnostics/diagnostic.ts';
import type { Call, Scene } from '../../engine/call.ts';
import type { ProviderSpec } from '../../engine/plan.ts';
import { type Effect, type Invocation, type Operation, type Provider, ProviderFailure } from '../../engine/provider.ts';
import type { BoundBuiltin, Builtin } from '../builtin.ts';
import { BUILTINS } from '../builtins.ts';
import { asFailure, deadlineExceeded } from '../failures.ts';
import { someString } from '../strings.ts';
import { fitEffects } from './effects.ts';
import { runInWorker } from './pool.ts';

/** In characters. Code is parsed, which costs far more than a scan of text. */
const MOST_INLINE_CODE = 16 * 1024;
const MOST_INLINE_TEXT = 256 * 1024;
/** What visiting one string costs, in characters, however short it is. */
const STRING_OVERHEAD = 32;

let bindings = 0;

/** A built-in, run in this process: directly for an ordinary call, and in a worker thread for a large one. */
export class BuiltinProvider implements Provider {
  readonly #binding = ++bindings;
  readonly #name: string;
  readonly #spec: ProviderSpec;
  readonly #scene: Scene;
  #bound: BoundBuiltin | undefined;

  constructor(name: string, spec: ProviderSpec, scene: Scene) {
    this.#name = name;
    this.#spec = spec;
    this.#scene = scene;
  }

  async describe(): Promise<readonly Operation[]> {
    return this.#builtin().operations;
  }

  async checkConfig(): Promise<readonly Diagnostic[]> {
    try {
      const found = this.#builtin().checkConfig(this.#spec.config);
      return hasErrors(found) ? found : [...found, ...(this.#bind().selfTest?.() ?? [])];
    } catch (thrown) {
      throw asFailure(thrown);
    }
  }

  async invoke({ operation, call, allowedEffects, budgetMs }: Invocation): Promise<readonly Effect[]> {
    const limitMs = Math.min(budgetMs, this.#spec.timeoutMs);
    try {
      if (isLarge(call)) {
        const { config } = this.#spec;
        const job = { binding: this.#binding, name: this.#name, config, scene: this.#scene, operation, call };
        return fitEffects(await runInWorker(job, limitMs), allowedEffects);
      }
      const started = performance.now();
      const effects = this.#bind().run(operation, call);
      if (performance.now() - started > limitMs) throw deadlineExceeded(limitMs);
      return fitEffects(effects, allowedEffects);
    } catch (thrown) {
      throw asFailure(thrown);
    }
  }

  /** Admission has already compiled the config, and workers start only on demand. */
  warm(): void {
    this.#bound?.warm?.();
  }

  async close(): Promise<void> {}

  #builtin(): Builtin {
    const builtin = BUILTINS.get(this.#name);
    if (builtin) return builtin;
    throw new ProviderFailure('unknown_builtin', `is not one of the built-ins: ${[...BUILTINS.keys()].join(', ')}`);
  }

  #bind(): BoundBuiltin {
    this.#bound ??= this.#builtin().bind(this.#spec.config, this.#scene);
    return this.#bound;
  }
}

function isLarge({ tool }: Call): boolean {
  if (!tool) return false;
  const { command = '', script } = tool.intent;
  if (!tool.result && command.length + (script?.source.length ?? 0) > MOST_INLINE_CODE) return true;
  let size = 0;
  return someString(tool.result ? tool.result.value : tool.input, (text) => {
    size += text.length + STRING_OVERHEAD;
    return size > MOST_INLINE_TEXT;
  });
}
