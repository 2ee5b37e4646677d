import type { AgentFile } from '../config/agent/model.ts';
import { type Diagnostic, error, hasErrors, Refusal } from '../diagnostics/diagnostic.ts';
import { Hooks, hookFaults } from './hooks.ts';
import type { Assembly } from './kernel.ts';
import { type Persona, readPersona } from './personas.ts';
import type { LoadedProvider } from './providers/loaded.ts';
import type { Services } from './providers/services.ts';
import { Providers, type StartRequest } from './providers/start.ts';

export interface Assembled {
  readonly assembly: Assembly;
  readonly warnings: readonly Diagnostic[];
  close(): Promise<void>;
}

/**
 * Starts the providers and checks the rest of the file against what they turn out to be. Throws a Refusal, having
 * stopped them, for anything that the file asks and they cannot do.
 */
export async function assemble(request: StartRequest, services: Services): Promise<Assembled> {
  const { agent, directory } = request;
  const providers = await Providers.start(request, services);
  try {
    const { loaded } = providers;
    const faults = [...hookFaults(agent.hooks, loaded), ...spawnFaults(agent, loaded)];
    const personas = new Map<string, Persona>();
    for (const profile of agent.profiles.values())
      personas.set(profile.name, await readPersona(profile, loaded, faults));
    const frontendProvider = chooseFrontend(agent, loaded, faults);

    const diagnostics = [...providers.diagnostics, ...faults.map((fault) => ({ ...fault, file: agent.file }))];
    if (hasErrors(diagnostics)) throw new Refusal(...diagnostics);
    const hooks = new Hooks(agent, loaded);
    const assembly = { agent, directory, services, hooks, personas, frontendProvider };
    return { assembly, warnings: diagnostics, close: () => providers.close() };
  } catch (failure) {
    await providers.close();
    throw failure;
  }
}

function* spawnFaults({ profiles, providers }: AgentFile, loaded: ReadonlyMap<string, LoadedProvider>) {
  for (const { name, offer } of loaded.values()) {
    if (offer.profiles.every((profile) => profiles.has(profile))) continue;
    const message = `It names a profile that is not declared. There are: ${[...profiles.keys()].join(', ')}.`;
    yield error('unknown_profile', message, { path: ['provider', name], range: providers.get(name)?.blockRange });
  }
}

function chooseFrontend(
  { settings, providers }: AgentFile,
  loaded: ReadonlyMap<string, LoadedProvider>,
  faults: Diagnostic[],
) {
  const frontends = [...loaded.values()].filter(({ category }) => category === 'frontend');
  const named = loaded.get(settings.defaultFrontend ?? '');
  const place = {
    path: ['settings', 'default_frontend'],
    range: settings.range ?? providers.get(frontends[1]?.name ?? '')?.range,
  };
  if (named && named.category !== 'frontend') {
    faults.push(error('wrong_category', `This is a ${named.category} provider, not a frontend.`, place));
  } else if (!named && frontends.length > 1) {
    const names = frontends.map(({ name }) => name).join(', ');
    faults.push(error('frontend_ambiguous', `It must name one of the frontends: ${names}.`, place));
  }
  return named ?? frontends[0];
}
