import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { policyCandidates } from '../config/choose.ts';
import { projectRoot } from '../config/repository.ts';
import { Binding } from '../daemon/binding.ts';
import type { Call, Environment } from '../engine/call.ts';
import { type Capabilities, FULL } from '../engine/capabilities.ts';
import type { Decision } from '../engine/decision.ts';
import { EVENT_NAMES, PORTABLE_TOOLS } from '../engine/vocabulary.ts';
import type { Host } from '../hosts/host.ts';
import { loadMaskKey } from '../providers/redact/key.ts';
import { type Context, environment } from './context.ts';

/** A dry run asks what the policy says, not what a host could enforce. */
const UNLIMITED: Capabilities = {
  events: Object.fromEntries(EVENT_NAMES.map((event) => [event, FULL])),
  controls: { block: FULL, replace_input: FULL, replace_result: FULL, withhold_result: FULL },
  tools: PORTABLE_TOOLS,
  maxBudgetMs: Number.POSITIVE_INFINITY,
};

const MOST_BINDINGS = 32;

/** Decides calls under a policy in this process. Nothing is run, audited or remembered. */
export class DryRun {
  readonly #context: Context;
  readonly #maskKey: string;
  readonly #env: Environment;
  /** By adapter and starting directory, least recently made first. */
  readonly #bindings = new Map<string, Binding>();

  constructor(context: Context, env = environment()) {
    this.#env = env;
    this.#context = context;
    const { stateDir } = context.place;
    this.#maskKey = existsSync(join(stateDir, 'mask.key')) ? loadMaskKey(stateDir) : '';
  }

  /** As if an agent started in `directory`, which need not exist, made the call. Throws a Refusal if the policy is not admitted. */
  async decide(host: Host, directory: string, call: Call): Promise<Decision> {
    const key = `${host.adapter} ${directory}`;
    return (this.#bindings.get(key) ?? (await this.#bind(key, host, directory))).decide(call);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#bindings.values()].map((binding) => binding.close()));
  }

  async #bind(key: string, host: Host, directory: string): Promise<Binding> {
    const { policy } = this.#context;
    const request = {
      host,
      capabilities: UNLIMITED,
      policy: { ...policy, protectedFiles: [...policy.protectedFiles, ...policyCandidates(directory, this.#env)] },
      instanceId: null,
      // The policy's programs are found from here, wherever the call says that it was made.
      directory: process.cwd(),
      projectRoot: projectRoot(directory),
      env: this.#env,
      maskKey: this.#maskKey,
    };
    const binding = await Binding.admit(request, this.#context);
    const [oldest] = this.#bindings;
    if (oldest && this.#bindings.size >= MOST_BINDINGS) {
      this.#bindings.delete(oldest[0]);
      await oldest[1].close();
    }
    this.#bindings.set(key, binding);
    return binding;
  }
}
