import { readsAsName } from '../../diagnostics/keys.ts';
import { filled, integer, listOf, number, type Reader, string } from '../hcl/readers.ts';
import type { Section } from '../hcl/section.ts';
import type { ModelChoice, Profile, ToolScope } from './model.ts';
import type { ProviderName } from './providers.ts';

const UNDECLARED_DEFAULT: Profile = {
  name: 'default',
  models: [],
  tools: [],
  slashCommands: [],
  maxTurns: 200,
  maxCostUsd: 5,
  maxWallClockS: 3600,
};

export function readProfiles(root: Section, providerName: ProviderName): Map<string, Profile> {
  const fields = {
    tools: listOf(toolScope(providerName)),
    slash_commands: listOf(filled),
    max_turns: integer(0),
    max_cost_usd: number(0),
    max_wall_clock_s: integer(0),
    max_depth: integer(0),
    max_concurrent_subagents: integer(0),
  };
  const profiles = new Map([['default', UNDECLARED_DEFAULT]]);
  for (const [name, section] of root.named('agent_profile')) {
    const written = section.read(fields, { blocks: ['model'] });
    const model = section.single('model');
    profiles.set(name, {
      name,
      models: model ? readModels(model, providerName) : [],
      tools: written.tools ?? [],
      slashCommands: written.slash_commands ?? [],
      maxTurns: written.max_turns || undefined,
      maxCostUsd: written.max_cost_usd || undefined,
      maxWallClockS: written.max_wall_clock_s || undefined,
      maxDepth: written.max_depth,
      maxConcurrentSubagents: written.max_concurrent_subagents || undefined,
      range: section.site.range,
    });
  }
  return profiles;
}

function readModels(model: Section, providerName: ProviderName): ModelChoice[] {
  model.read({}, { blocks: ['primary', 'fallback'] });
  if (!model.has('primary')) model.site.child('primary').refuse('missing_block', 'A model needs a primary block.');
  return [model.single('primary') ?? [], model.repeated('fallback')].flat().flatMap((choice) => {
    const { provider, id } = choice.read({ provider: providerName(), id: filled }, { required: ['provider', 'id'] });
    return provider && id ? { provider, id, range: choice.site.range } : [];
  });
}

function toolScope(providerName: ProviderName): Reader<ToolScope> {
  return (value, site) => {
    const entry = string(value, site);
    if (entry === undefined) return undefined;
    const dot = entry.indexOf('.');
    const [provider, tool] = [entry.slice(0, dot), entry.slice(dot + 1)];
    if (dot < 1 || !tool) {
      const subject = readsAsName(entry.replace(/[*/:]/g, '_')) ? `The entry ${entry}` : 'It';
      return site.refuse('invalid_tool', `${subject} must have the form PROVIDER.TOOL or PROVIDER.*.`);
    }
    providerName('the entry gives no tool')(provider, site);
    return { provider, tool, range: site.range };
  };
}
