import { userFolders } from '../config/places.ts';
import { projectRoot } from '../config/repository.ts';
import { type Diagnostic, hasErrors, Refusal } from '../diagnostics/diagnostic.ts';
import { admit } from '../engine/admission.ts';
import type { Call, Environment, Scene } from '../engine/call.ts';
import type { Capabilities } from '../engine/capabilities.ts';
import { type DecideOptions, decide, type Engine } from '../engine/decide.ts';
import type { Decision } from '../engine/decision.ts';
import type { Plan } from '../engine/plan.ts';
import type { Provider } from '../engine/provider.ts';
import type { Host } from '../hosts/host.ts';
import { HOSTS } from '../hosts/registry.ts';
import { CODE_CACHE, packageFile } from '../process/installation.ts';
import { openProvider } from '../providers/open.ts';
import { pauseFileOf, sparePauseFile } from './pause.ts';
import { checkDaemonSettings, placeOf } from './place.ts';
import { type PolicySource, planOf } from './policy-source.ts';

export interface BindingRequest {
  readonly host: Host;
  readonly capabilities: Capabilities;
  readonly policy: PolicySource;
  /** The key under `spec.agents`. By default the first with the host's adapter, else the adapter's name. */
  readonly agent?: string;
  readonly instanceId: string | null;
  readonly directory: string;
  /** By default the one that encloses `directory`. */
  readonly projectRoot?: string;
  readonly env: Environment;
  readonly maskKey: string;
  /** More files that the hooks of this launch rest on. */
  readonly protects?: readonly string[];
}

/** A policy admitted for one agent in one place, with its providers. */
export class Binding {
  readonly request: BindingRequest;
  readonly scene: Scene;
  readonly engine: Engine;
  /** What admission found will not be covered. */
  readonly warnings: readonly Diagnostic[];
  readonly #pending = new Set<Promise<Decision>>();

  /** Throws a Refusal with all that admission found, having ended any process that it started. */
  static async admit(request: BindingRequest, loaded = planOf(request.policy)): Promise<Binding> {
    const { host, capabilities } = request;
    const { plan, locate } = loaded;
    const scene = sceneOf(request, plan);
    const providers = new Map<string, Provider>();
    const admission = await admit(plan, { adapter: host.adapter, capabilities }, (id) => {
      const spec = plan.providers.get(id);
      if (!spec) throw new Error('A valid Plan names only the providers that it declares.');
      const provider = openProvider(spec, scene, plan.revision);
      providers.set(id, provider);
      return provider;
    });
    const diagnostics = [...checkDaemonSettings(plan.daemon), ...admission.diagnostics].map(locate);
    const { adapter, tools } = host;
    const engine = {
      plan: admission.plan,
      adapter,
      providers,
      interpret: tools.interpret,
      now: () => performance.now(),
    };
    const binding = new Binding(request, scene, engine, diagnostics);
    if (!hasErrors(diagnostics)) return binding;
    await binding.close();
    throw new Refusal(...diagnostics);
  }

  private constructor(request: BindingRequest, scene: Scene, engine: Engine, warnings: readonly Diagnostic[]) {
    this.request = request;
    this.scene = scene;
    this.engine = engine;
    this.warnings = warnings;
  }

  get longestBudgetMs(): number {
    const waits = [...this.engine.plan.events].filter(([name]) => name !== 'security.violation');
    return Math.max(0, ...waits.map(([, event]) => event.budgetMs));
  }

  warm(): void {
    for (const provider of this.engine.providers.values()) provider.warm();
  }

  async decide(call: Call, options?: DecideOptions): Promise<Decision> {
    const decision = decide(this.engine, call, options);
    this.#pending.add(decision);
    try {
      return await decision;
    } finally {
      this.#pending.delete(decision);
    }
  }

  /** Lets the calls under way finish, then ends the providers' processes. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#pending);
    await Promise.all([...this.engine.providers.values()].map((provider) => provider.close()));
  }
}

function sceneOf(request: BindingRequest, plan: Plan): Scene {
  const { host, directory, env, instanceId, maskKey } = request;
  const root = request.projectRoot ?? projectRoot(directory);
  const { stateDir, endpoint } = placeOf(plan.daemon, env);
  return {
    adapter: host.adapter,
    agent: request.agent ?? [...plan.agents].find(([, { adapter }]) => adapter === host.adapter)?.[0] ?? host.adapter,
    instanceId,
    directory,
    projectRoot: root,
    env,
    maskKey,
    enforcement: {
      policy: request.policy.protectedFiles,
      state: [...new Set([stateDir, userFolders(env).state, endpoint, sparePauseFile(pauseFileOf(env))])],
      hooks: [
        packageFile('dist'),
        CODE_CACHE,
        ...(request.protects ?? []),
        ...HOSTS.flatMap((each) => each.hookSettings({ directory, projectRoot: root, env })),
      ],
    },
  };
}
