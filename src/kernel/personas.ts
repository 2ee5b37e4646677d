// A profile, as the providers that are up can fill it.
import type { ModelChoice, Profile } from '../config/agent/model.ts';
import { type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { ModelInfo } from './protocol.ts';
import type { LoadedProvider } from './providers/loaded.ts';
import { messageOf } from './text.ts';
import { repeated, type Scope, toolsIn } from './tools.ts';

export const OWN_COMMANDS = {
  help: 'List the commands.',
  compact: 'Replace the conversation with a summary.',
  cost: 'Show what this session has used.',
  exit: 'End the session.',
} as const;

const MODEL_INFO_MS = 30_000;

export interface Model {
  readonly provider: LoadedProvider;
  readonly id: string;
  readonly info: ModelInfo;
}

export interface Persona {
  readonly profile: Profile;
  /** In routing order. Empty if the profile names none and no provider has a default. */
  readonly models: readonly Model[];
  /** The profile's `tools`. What they come to can change, as a provider's list does. */
  readonly scope: Scope;
  readonly promptCommands: readonly { name: string; description?: string; provider: LoadedProvider }[];
}

type Loaded = ReadonlyMap<string, LoadedProvider>;
type Choice = Omit<ModelChoice, 'range'> & Partial<ModelChoice>;
type Refuse = (code: string, message: string, field: string, range?: Diagnostic['range']) => void;

/** Adds to `faults` whatever the providers cannot give. One that was only described is taken on trust. */
export async function readPersona(profile: Profile, loaded: Loaded, faults: Diagnostic[]): Promise<Persona> {
  const refuse: Refuse = (code, message, field, range = profile.range) =>
    void faults.push(error(code, message, { path: ['agent_profile', profile.name, field], range }));
  const scope = scopeOf(profile, loaded, refuse);
  const [tools, directCommands] = [toolsIn(scope, 'model'), toolsIn(scope, 'person')];
  const promptCommands = commandsInScope(profile, loaded, refuse);
  const names = [...Object.keys(OWN_COMMANDS), ...[...directCommands, ...promptCommands].map(({ name }) => name)];
  for (const name of repeated(names)) {
    refuse('command_conflict', `More than one command is named /${name}.`, 'slash_commands');
  }

  const models: Model[] = [];
  const choices = profile.models.length > 0 ? profile.models : soleDefault(loaded);
  for (const choice of choices) models.push(...(await readModel(choice, profile, loaded, refuse)));
  const hasNoToolUser = models.length === choices.length && !models.some(({ info }) => info.supports_tools);
  if (tools.length > 0 && models.length > 0 && hasNoToolUser) {
    refuse('no_capable_model', 'The profile has tools, and none of its models can call one.', 'model');
  }
  return { profile, models, scope, promptCommands };
}

function soleDefault(loaded: Loaded): Choice[] {
  const [only, ...others] = [...loaded.values()].filter(({ category }) => category === 'model');
  const id = others.length === 0 ? only?.offer.default_model : undefined;
  return only && id ? [{ provider: only.name, id }] : [];
}

async function readModel(choice: Choice, profile: Profile, loaded: Loaded, refuse: Refuse): Promise<Model[]> {
  const { id, range } = choice;
  const provider = loaded.get(choice.provider);
  if (provider?.category !== 'model') {
    refuse('wrong_category', `The provider is of the category ${provider?.category}, not model.`, 'model', range);
    return [];
  }
  if (!provider.configured) return [];
  try {
    const info = await provider.call('model', { id }, { timeoutMs: MODEL_INFO_MS });
    if (profile.maxCostUsd !== undefined && !info.priced) {
      const remedy = 'Give input_price and output_price in the block of a built-in provider, or remove the bound.';
      refuse(
        'price_unknown',
        `This model has no known price, so max_cost_usd cannot be kept. ${remedy}`,
        'model',
        range,
      );
    }
    return [{ provider, id, info }];
  } catch (failure) {
    refuse('model_refused', messageOf(failure), 'model', range);
    return [];
  }
}

function scopeOf(profile: Profile, loaded: Loaded, refuse: Refuse): Scope {
  return profile.tools.flatMap(({ provider: providerName, tool, range }) => {
    const provider = loaded.get(providerName);
    if (!provider?.configured) return [];
    const names = provider.offer.tools.map(({ name }) => name);
    if (!names.some((name) => tool === '*' || name === tool)) {
      const has = names.length > 0 ? `It has: ${names.join(', ')}.${didYouMean(tool, names)}` : 'It has none.';
      refuse('unknown_tool', `The provider ${providerName} has no such tool. ${has}`, 'tools', range);
    }
    return { provider, tool };
  });
}

function commandsInScope(profile: Profile, loaded: Loaded, refuse: Refuse): Persona['promptCommands'] {
  const providers = [...loaded.values()];
  const offered = providers.flatMap((provider) => provider.offer.commands.map((command) => ({ ...command, provider })));
  const wanted = new Set(profile.slashCommands.map((name) => name.replace(/^\//, '')));
  const known = [...Object.keys(OWN_COMMANDS), ...offered.map(({ name }) => name)];
  const unknown = [...wanted].filter((name) => !known.includes(name));
  if (unknown.length > 0 && providers.every(({ configured }) => configured)) {
    const message = `No provider has one of these commands. There are: ${known.join(', ')}.`;
    refuse('unknown_command', message + didYouMean(unknown[0], known), 'slash_commands');
  }
  return offered.filter(({ name }) => wanted.has(name));
}
