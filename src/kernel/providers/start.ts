import { decodeProviderConfig } from '../../config/agent/bridge.ts';
import { providerEnvironment } from '../../config/agent/environment.ts';
import type { AgentFile, Config, ConfigSchema, Distribution, Provider } from '../../config/agent/model.ts';
import { projectRoot } from '../../config/repository.ts';
import { type Diagnostic, error, hasErrors, Refusal } from '../../diagnostics/diagnostic.ts';
import { openBuiltin } from '../builtins/index.ts';
import { EVERY_TOPIC } from '../bus.ts';
import { placeOf, resolveProvider } from '../distribution/resolve.ts';
import { messageOf } from '../text.ts';
import { LoadedProvider } from './loaded.ts';
import type { Opened } from './program.ts';
import type { Services } from './services.ts';

const USUAL_TOKEN_BUDGET = 4000;

export interface StartRequest {
  readonly agent: AgentFile;
  readonly distribution: Distribution;
  readonly directory: string;
  /** Needs no variable to be set, and gives no program a config. */
  readonly checkOnly?: boolean;
}

/** The providers of one agent.hcl, by local name. */
export class Providers {
  readonly loaded = new Map<string, LoadedProvider>();
  readonly diagnostics: Diagnostic[] = [];
  readonly #request: StartRequest;
  readonly #services: Services;
  readonly #closers: (() => Promise<void> | undefined)[] = [];

  /** Throws a Refusal with every fault of the first stage that has any, having stopped what it started. */
  static async start(request: StartRequest, services: Services): Promise<Providers> {
    const providers = new Providers(request, services);
    try {
      await providers.#start();
      return providers;
    } catch (failure) {
      await providers.close();
      throw failure;
    }
  }

  private constructor(request: StartRequest, services: Services) {
    this.#request = request;
    this.#services = services;
  }

  /** In the reverse of the starting order. */
  async close(): Promise<void> {
    for (const close of this.#closers.splice(0).reverse()) {
      await close()?.catch((failure) => this.#services.log('debug', messageOf(failure)));
    }
  }

  /** No program starts until every checksum is right, and none gets a config until every config is. */
  async #start(): Promise<void> {
    const { agent, distribution } = this.#request;
    const declared = [...agent.providers.values()];
    await this.#stage(declared, (provider) => resolveProvider(provider, distribution));
    const opened = await this.#stage(declared, (provider) => this.#open(provider));
    for (const { declared: each, provider, configure } of opened) {
      await this.#stage([each], configure);
      this.loaded.set(provider.name, provider);
    }
  }

  async #stage<Value>(providers: readonly Provider[], step: (provider: Provider) => Promise<Value>): Promise<Value[]> {
    const results = await Promise.allSettled(providers.map(step));
    providers.forEach((provider, at) => {
      const result = results[at];
      if (result?.status === 'rejected') this.diagnostics.push(...this.#faultsOf(provider, result.reason));
    });
    if (hasErrors(this.diagnostics)) throw new Refusal(...this.diagnostics);
    return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  }

  #faultsOf(provider: Provider, failure: unknown): readonly Diagnostic[] {
    if (failure instanceof Refusal) return failure.diagnostics;
    const { name, blockRange } = provider;
    const place = { ...placeOf(provider), ...(blockRange && { path: ['provider', name], range: blockRange }) };
    return [error('provider_failed', this.#services.secrets.hideAll(messageOf(failure)), place)];
  }

  async #open(declared: Provider) {
    const { distribution, directory, checkOnly } = this.#request;
    const { secrets } = this.#services;
    const resolved = await resolveProvider(declared, distribution);
    const env = providerEnvironment(declared, distribution.env);
    const { description, configure, close } =
      'builtin' in resolved ? await openBuiltin(resolved.builtin, declared) : await this.#openProgram(declared, env);
    const provider = new LoadedProvider(declared, description, secrets);
    this.#closers.push(() => provider.close().finally(close));

    const schema = description.config_schema ?? { attributes: [] };
    const decoded = decodeProviderConfig(declared, schema, distribution.env, checkOnly ? 'warning' : 'error');
    secrets.add(decoded.secrets);
    // The loader has already said all that there is to say of a built-in's config.
    if (!('builtin' in resolved) || hasErrors(decoded.diagnostics)) this.diagnostics.push(...decoded.diagnostics);
    const isInert = 'builtin' in resolved && resolved.builtin !== 'mcp';
    const config = checkOnly && !isInert ? undefined : (decoded.config ?? standIn(declared, schema, distribution));

    return {
      declared,
      provider,
      configure: async () => {
        if (!config) return;
        const kernel = this.#services.for(provider);
        provider.attach(await configure({ config, directory, project_root: projectRoot(directory), env, kernel }));
        provider.tokenBudget = tokenBudgetOf(declared, schema, config);
        const topics = provider.offer.topics ?? (provider.category === 'widget' ? EVERY_TOPIC : []);
        if (provider.category !== 'frontend' && topics.length > 0) await kernel.subscribe({ topics });
      },
    };
  }

  async #openProgram(declared: Provider, env: Record<string, string>): Promise<Opened> {
    const { distribution, directory } = this.#request;
    const { openProgram, Program } = await import('./program.ts');
    // Resolved for each process, so that one that replaces a crashed one has its checksum verified too.
    const command = async () => {
      const resolved = await resolveProvider(declared, distribution);
      if ('builtin' in resolved) throw new Error('A provider that was a program stays one.');
      return { argv: resolved.argv, cwd: directory, env };
    };
    return openProgram(new Program(command, (line) => this.#services.log('debug', `${declared.name}: ${line}`)));
  }
}

/** For a check without keys: the config, if it lacks only secrets. */
function standIn(declared: Provider, schema: unknown, { env }: Distribution): Config | undefined {
  const unset = new Set<string>();
  const anyValue = new Proxy(env, {
    get: (known, name: string) => known[name] ?? (unset.add(name) && `unset:${name}`),
    getOwnPropertyDescriptor: () => ({ configurable: true }),
  });
  const { config, secrets } = decodeProviderConfig(declared, schema, anyValue);
  return [...unset].every((name) => secrets.includes(`unset:${name}`)) ? config : undefined;
}

/** An attribute with no default is 0 when it is left out, and that does not mean "nothing". */
function tokenBudgetOf(declared: Provider, schema: ConfigSchema, { token_budget }: Config): number {
  const attribute = schema.attributes.find(({ name }) => name === 'token_budget');
  const isGiven = attribute?.default_json || declared.body.attributes.some(({ name }) => name === 'token_budget');
  return isGiven && typeof token_budget === 'number' ? token_budget : USUAL_TOKEN_BUDGET;
}
