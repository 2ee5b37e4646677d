// The `required_providers` and `provider` blocks.
import { didYouMean } from '../../diagnostics/suggest.ts';
import { missingField, objectOf, type Reader, string, stringThat } from '../hcl/readers.ts';
import type { EnvLookUp } from '../hcl/reading.ts';
import type { Section } from '../hcl/section.ts';
import { isObject } from '../hcl/values.ts';
import { parseConstraint } from './constraint.ts';
import { readEnvironment } from './environment.ts';
import type { ConfigSchema, Provider } from './model.ts';
import { builtinOf, isForgeAddress } from './sources.ts';

/** Each takes time in proportion to the names there are. */
const MOST_SUGGESTIONS = 10;

type Schemas = ReadonlyMap<string, ConfigSchema>;

/**
 * Makes a reader of a provider's local name. One that is not declared is refused or, given the `effect` that this
 * has, only remarked on.
 */
export type ProviderName = (effect?: string) => Reader<string>;

export function readProviders(root: Section, lookUp: EnvLookUp, builtinSchemas?: Schemas) {
  const required = root.single('required_providers');
  const entries = new Map(required?.readAll(entryReader(builtinSchemas)).map((entry) => [entry[0].name, entry]));
  const providerName = namesAmong(
    new Set([...entries.keys(), ...(required?.body.blocks ?? []).map(({ name }) => name)]),
  );
  const blocks = root.named('provider', 'a name from required_providers');
  const { reading } = root.site;
  const providers = new Map<string, Provider>();
  for (const name of new Set([...blocks.keys(), ...[...entries.keys()].sort()])) {
    const block = blocks.get(name);
    if (block) providerName()(name, block.site);
    const environment = block ? readEnvironment(block, lookUp) : [];
    const [attribute, entry] = entries.get(name) ?? [];
    if (!attribute || !entry) continue;
    const range = reading.rangeOf(attribute);
    const blockRange = block?.site.range;
    const body = {
      attributes: block?.body.attributes ?? [],
      blocks: block?.body.blocks.filter((inner) => inner.name !== 'environment') ?? [],
      file: reading.file,
      text: reading.text,
      header: block?.site.span ?? { from: attribute.from, to: attribute.to },
    };
    providers.set(name, { name, ...entry, range, blockRange, body, environment });
  }
  return { providers, providerName };
}

function entryReader(builtinSchemas?: Schemas): Reader<Pick<Provider, 'source' | 'version'>> {
  const read = objectOf({ source: sourceReader(builtinSchemas), version: constraint }, ['source']);
  return (value, site) => {
    const { source, version } = read(value, site) ?? {};
    if (!isObject(value)) return undefined;
    const written = value.get('source');
    const isBuiltin = typeof written === 'string' && builtinOf(written) !== undefined;
    if (!isBuiltin && !value.has('version')) return missingField('version', site);
    if (isBuiltin && version) site.warn('unused_version', 'A built-in comes with Reins, so its version has no effect.');
    return source === undefined ? undefined : { source, version };
  };
}

function sourceReader(builtinSchemas?: Schemas): Reader<string> {
  return (value, site) => {
    const source = string(value, site);
    if (source === undefined || isForgeAddress(source)) return source;
    if (!builtinOf(source)) {
      const forms = 'github.com/OWNER/REPOSITORY, gitlab.com/GROUP/REPOSITORY or builtin/NAME';
      return site.refuse('invalid_source', `It must be ${forms}, with no https:// before it.`);
    }
    if (!builtinSchemas || builtinSchemas.has(source)) return source;
    const known = [...builtinSchemas.keys()];
    return site.refuse('unknown_builtin', `It must be one of: ${known.join(', ')}.${didYouMean(source, known)}`);
  };
}

const constraint = stringThat(
  (text) => parseConstraint(text) !== undefined,
  'It must be a version constraint, such as ~> 1.2 or >= 1.0, < 2.0. The operators are =, !=, >, >=, <, <= and ~>.',
);

function namesAmong(names: ReadonlySet<string>): ProviderName {
  let misses = 0;
  return (effect) => (value, site) => {
    const name = string(value, site);
    if (name === undefined || names.has(name)) return name;
    const hint = ++misses > MOST_SUGGESTIONS ? '' : didYouMean(name, names);
    if (!effect) return site.refuse('undeclared_provider', `This provider is not in required_providers.${hint}`);
    site.warn('undeclared_provider', `This provider is not in required_providers, so ${effect}.${hint}`);
    return name;
  };
}
