// A provider block against its provider's ConfigSchema. Secrets pass through here, so nothing on this path logs.
import { hasErrors } from '../../diagnostics/diagnostic.ts';
import { integer, listOf, mapOf, missingField, objectOf, type Reader, wrongType } from '../hcl/readers.ts';
import { type EnvLookUp, Reading } from '../hcl/reading.ts';
import { Section } from '../hcl/section.ts';
import { Site } from '../hcl/site.ts';
import { asBool, asNumber, asString, type Value } from '../hcl/values.ts';
import type { Variables } from '../places.ts';
import { completed, schemaFaults } from './config-schema.ts';
import type { Config, ConfigAttribute, ConfigSchema, ConfigValue, DecodedConfig, Provider } from './model.ts';
import { secretVariables } from './secrets.ts';

type Configured = Pick<Provider, 'name' | 'body'>;

/**
 * Checks the schema, which may be anything that a provider sent, then how each secret is written, and then decodes.
 * With `unset: 'warning'` it only checks: an unset variable is not a fault, and there is no config if one is unset.
 */
export function decodeProviderConfig(
  provider: Configured,
  schema: unknown,
  env: Variables,
  unset: EnvLookUp['unset'] = 'error',
): DecodedConfig {
  const reading = new Reading(provider.body.text, provider.body.file);
  const faults = schemaFaults(schema);
  for (const fault of faults) {
    siteOf(provider, reading).refuse('invalid_schema', `The provider's own config schema is not valid. ${fault}`);
  }
  const decoded = faults.length ? undefined : decodeBody(provider, schema as ConfigSchema, reading, { env, unset });
  const diagnostics = reading.diagnostics();
  const isWhole = !hasErrors(diagnostics) && !diagnostics.some(({ code }) => code === 'unset_variable');
  return { config: isWhole ? decoded?.config : undefined, secrets: decoded?.secrets ?? [], diagnostics };
}

/** Against a valid schema. Faults go to `reading`, and the result means nothing if there are any. */
export function decodeBody(provider: Configured, { attributes }: ConfigSchema, reading: Reading, lookUp: EnvLookUp) {
  const section = new Section(provider.body, siteOf(provider, reading));
  const byName = new Map(attributes.map((attribute) => [attribute.name, attribute]));
  section.refuseOthers([...byName.keys()], ['environment']);
  for (const { name, required } of attributes) if (required && !section.has(name)) missingField(name, section.site);

  const shaped = provider.body.attributes.flatMap((written) => {
    const attribute = byName.get(written.name);
    const site = section.site.child(written.name, written.value);
    const variables = attribute && secretVariables(attribute, written.value, site);
    return attribute && variables ? { written, attribute, variables } : [];
  });
  const values = shaped.map(({ written, attribute }) => {
    const read = attribute.name === 'token_budget' ? tokenBudget : readerOf(attribute);
    return [attribute.name, section.value(written, read, lookUp)];
  });
  const secrets = shaped.flatMap(({ variables }) => variables.map((name) => lookUp.env[name]));
  return {
    config: completed(attributes, Object.fromEntries(values)),
    secrets: [...new Set(secrets)].filter((secret): secret is string => typeof secret === 'string' && secret !== ''),
  };
}

const siteOf = ({ name, body }: Configured, reading: Reading) =>
  new Site(reading, ['provider'], body.header).child(name);

function converting<To>(convert: (value: Value) => To | undefined, wanted: string): Reader<To> {
  return (value, site) => convert(value) ?? wrongType(wanted, value, site);
}

const string = converting(asString, 'a string');
const number = converting(asNumber, 'a number');
const tokenBudget: Reader<number> = (value, site) => integer(0)(asNumber(value) ?? value, site);

function readerOf({ type, object_attributes: inner = [] }: ConfigAttribute): Reader<ConfigValue> {
  switch (type) {
    case 'string':
      return string;
    case 'number':
      return number;
    case 'bool':
      return converting(asBool, 'true or false');
    case 'list_string':
      return listOf(string);
    case 'list_number':
      return listOf(number);
    case 'map_string':
      return mapOf(string);
    case 'object':
      return objectOf(
        Object.fromEntries(inner.map((attribute) => [attribute.name, readerOf(attribute)])),
        inner.filter(({ required }) => required).map(({ name }) => name),
      ) as Reader<Config>;
  }
}
