// How a secret must be written. This looks only at the syntax, and runs before anything is evaluated.
import type { Site } from '../hcl/site.ts';
import type { Expression } from '../hcl/syntax.ts';
import type { ConfigAttribute } from './model.ts';

const AS_ENV = 'This is a secret, so it must be written as exactly env("NAME"), with the value in that variable.';

/** The variable that an expression names, if it is exactly `env("NAME")`. */
export function secretVariable(expression: Expression): string | undefined {
  if (expression.type !== 'call' || expression.name !== 'env' || expression.expands) return undefined;
  const [name, ...others] = expression.args;
  return name?.type === 'literal' && typeof name.value === 'string' && others.length === 0 ? name.value : undefined;
}

export function refuseSecret(site: Site): undefined {
  return site.refuse('literal_secret', AS_ENV);
}

function holdsSecret({ sensitive, object_attributes }: ConfigAttribute): boolean {
  return sensitive === true || (object_attributes ?? []).some(holdsSecret);
}

/** The variables that an attribute's secrets come from, at any depth. Undefined if a fault was recorded. */
export function secretVariables(attribute: ConfigAttribute, expression: Expression, site: Site): string[] | undefined {
  if (!holdsSecret(attribute)) return [];
  const { sensitive, type } = attribute;
  const variable = secretVariable(expression);
  if (sensitive && variable !== undefined) return [variable];
  const isMapping = type === 'object' || type === 'map_string';
  if (!isMapping) return refuseSecret(site);
  if (expression.type !== 'object' || expression.items.some(({ key }) => key.type !== 'literal')) {
    return site.refuse(
      'literal_secret',
      'This holds a secret, so it must be written out as { name = env("NAME"), … }.',
    );
  }
  const found = expression.items.map(({ key, value }, index) => {
    const name = key.type === 'literal' ? String(key.value) : '';
    if (type === 'map_string')
      return secretVariables({ name, type: 'string', sensitive }, value, site.entry(index, name));
    const inner = attribute.object_attributes?.find((candidate) => candidate.name === name);
    return inner ? secretVariables(sensitive ? { ...inner, sensitive } : inner, value, site.field(index, name)) : [];
  });
  return found.every((variables) => variables !== undefined) ? found.flat() : undefined;
}
