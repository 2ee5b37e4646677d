// The rules for what a provider says of its own config.
import { isObject } from '../../engine/json.ts';
import { shownName } from '../hcl/syntax.ts';
import { ATTRIBUTE_TYPES, type Config, type ConfigAttribute, type ConfigValue } from './model.ts';

const MOST_DEPTH = 64;

const isString = (value: unknown) => typeof value === 'string';
const isListOf = (isItem: (item: unknown) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every(isItem);

type PlainType = Exclude<ConfigAttribute['type'], 'object'>;

const PLAIN_TYPES: Readonly<Record<PlainType, { zero(): ConfigValue; fits(json: unknown): boolean }>> = {
  string: { zero: () => '', fits: isString },
  number: { zero: () => 0, fits: Number.isFinite },
  bool: { zero: () => false, fits: (json) => typeof json === 'boolean' },
  list_string: { zero: () => [], fits: isListOf(isString) },
  list_number: { zero: () => [], fits: isListOf(Number.isFinite) },
  map_string: { zero: () => ({}), fits: (json) => isObject(json) && Object.values(json).every(isString) },
};

/** What is wrong with a schema, in sentences. It may be anything that came over the wire. */
export function schemaFaults(schema: unknown): string[] {
  return listFaults(isObject(schema) ? schema.attributes : undefined, []);
}

function listFaults(list: unknown, owners: readonly string[]): string[] {
  const where = owners.length ? ` of ${owners.join('.')}` : '';
  if (!Array.isArray(list)) return [`The attributes${where} must be a list.`];
  if (owners.length > MOST_DEPTH) return [`Attributes are nested more than ${MOST_DEPTH} levels deep.`];
  const names = new Set<string>();
  return list.flatMap((attribute: unknown, index) => {
    if (!isObject(attribute) || !isString(attribute.name) || !attribute.name) {
      return `Attribute ${index + 1}${where} needs a name.`;
    }
    const path = [...owners, shownName(attribute.name)];
    const isRepeated = names.has(attribute.name);
    names.add(attribute.name);
    const own = isRepeated ? 'is declared twice' : formFault(attribute, owners.length === 0);
    const inner = !own && attribute.type === 'object' ? listFaults(attribute.object_attributes, path) : [];
    if (inner.length > 0) return inner;
    const fault = own ?? defaultFault(attribute as unknown as ConfigAttribute);
    return fault ? `The attribute ${path.join('.')} ${fault}.` : [];
  });
}

function formFault(attribute: Record<string, unknown>, isAtTop: boolean): string | undefined {
  const { name, type, required, sensitive, default_json: json } = attribute;
  if (!ATTRIBUTE_TYPES.some((known) => known === type)) return `needs one of the types ${ATTRIBUTE_TYPES.join(', ')}`;
  if ([required, sensitive].some((flag) => typeof (flag ?? false) !== 'boolean')) {
    return 'needs true or false for required and sensitive';
  }
  if (!isString(json ?? '')) return 'needs a string for default_json';
  const inner = attribute.object_attributes ?? [];
  const hasInner = !Array.isArray(inner) || inner.length > 0;
  if (type === 'object' && !hasInner) return 'is an object, so it needs object_attributes';
  if (type !== 'object' && hasInner) return 'is not an object, so it cannot have object_attributes';
  return isAtTop && name === 'token_budget' && type !== 'number' ? 'is reserved, and must be a number' : undefined;
}

function defaultFault(attribute: ConfigAttribute): string | undefined {
  if (!isString(attribute.default_json)) return undefined;
  if (attribute.sensitive) return 'is sensitive, so it cannot have default_json';
  let json: unknown;
  try {
    json = JSON.parse(attribute.default_json);
  } catch {
    return 'has a default_json that is not JSON';
  }
  return fits(attribute, json) ? undefined : 'has a default_json that does not fit its type, or that holds a secret';
}

function fits({ type, sensitive, object_attributes: inner }: ConfigAttribute, json: unknown): boolean {
  if (sensitive) return false;
  if (type !== 'object') return PLAIN_TYPES[type].fits(json);
  if (!isObject(json) || !inner) return false;
  const given = inner.filter(({ name, required }) => required || Object.hasOwn(json, name));
  return given.length === Object.keys(json).length && given.every((one) => fits(one, json[one.name]));
}

/** The attributes of a valid schema with these values, and for the others their default or zero value. */
export function completed(attributes: readonly ConfigAttribute[], values: Partial<Config>): Config {
  return Object.fromEntries(
    attributes.map((attribute) => {
      const { name, type, default_json: json, object_attributes: inner = [] } = attribute;
      const given = Object.hasOwn(values, name) ? values[name] : undefined;
      const value: ConfigValue | undefined = given ?? (isString(json) ? JSON.parse(json) : undefined);
      return [
        name,
        type === 'object' ? completed(inner, (value ?? {}) as Config) : (value ?? PLAIN_TYPES[type].zero()),
      ];
    }),
  );
}
