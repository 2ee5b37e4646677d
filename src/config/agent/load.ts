import { hasErrors } from '../../diagnostics/diagnostic.ts';
import { readHcl } from '../hcl/reading.ts';
import { Section } from '../hcl/section.ts';
import type { Variables } from '../places.ts';
import { decodeBody } from './bridge.ts';
import { readHooks } from './hooks.ts';
import type { ConfigSchema, LoadedAgentFile } from './model.ts';
import { readPolicies } from './policies.ts';
import { readProfiles } from './profiles.ts';
import { readProviders } from './providers.ts';
import { readSettings } from './settings.ts';

const BLOCKS = ['required_providers', 'provider', 'policy', 'agent_profile', 'hook', 'settings'];

export interface LoadOptions {
  /** Only named in diagnostics. */
  readonly file?: string;
  readonly env: Variables;
  /** By source. With them, an unknown built-in is refused and a known one's config is checked. */
  readonly builtinSchemas?: ReadonlyMap<string, ConfigSchema>;
  /**
   * Which variables must be set: `all`; only those that an `environment` block reads (the default), since a config is
   * decoded when its provider starts; or `none`. Another that is unset gets a warning, and what reads it is left out.
   */
  readonly needs?: 'all' | 'environment' | 'none';
}

/** Checks an agent.hcl against every rule that needs no provider running. Reads no file and starts nothing. */
export function loadAgentFile(bytes: Uint8Array, options: LoadOptions): LoadedAgentFile {
  const { file, env, builtinSchemas, needs = 'environment' } = options;
  const { reading, body } = readHcl(bytes, file);
  if (!body) return { diagnostics: reading.diagnostics() };
  const root = Section.root(body, reading);
  root.read({}, { blocks: BLOCKS });
  const unset = needs === 'none' ? 'warning' : 'error';
  const { providers, providerName } = readProviders(root, { env, unset }, builtinSchemas);
  for (const provider of providers.values()) {
    const schema = builtinSchemas?.get(provider.source);
    if (schema) decodeBody(provider, schema, reading, { env, unset: needs === 'all' ? 'error' : 'warning' });
  }
  const settings = readSettings(root, providerName);
  const agent = {
    file,
    providers,
    policies: readPolicies(root, providerName),
    profiles: readProfiles(root, providerName),
    hooks: readHooks(root, providerName, settings.defaultHookTimeoutMs),
    settings,
  };
  const diagnostics = reading.diagnostics();
  return hasErrors(diagnostics) ? { diagnostics } : { agent, diagnostics };
}
