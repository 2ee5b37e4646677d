import { stringThat } from '../hcl/readers.ts';
import type { EnvLookUp } from '../hcl/reading.ts';
import type { Section } from '../hcl/section.ts';
import type { Variables } from '../places.ts';
import type { Provider } from './model.ts';

/** All that a provider inherits unasked. */
const ALLOWLIST = ['PATH', 'HOME', 'TMPDIR'];

const variableValue = stringThat(
  (text) => !text.includes('\0'),
  'An environment variable cannot hold a NUL character.',
);

/** The `environment {}` of a provider block. The syntax already keeps a name from being empty or holding `=`. */
export function readEnvironment(provider: Section, lookUp: EnvLookUp): Provider['environment'] {
  const lookalike = provider.body.attributes.find(
    ({ name, value }) => name === 'environment' && value.type === 'object',
  );
  if (lookalike) {
    const message = "With = this is the provider's own argument. To set its variables, write environment { … }.";
    provider.site.child(lookalike.name, lookalike).warn('environment_argument', message);
  }
  return (provider.single('environment')?.readAll(variableValue, lookUp) ?? [])
    .flatMap(([{ name }, value]) => (value === undefined ? [] : [[name, value] as const]))
    .sort(([one], [other]) => (one < other ? -1 : 1));
}

/** The whole environment of a provider's process: the allowlist, then its own entries by name, which win. */
export function providerEnvironment(provider: Pick<Provider, 'environment'>, env: Variables): Record<string, string> {
  const inherited = ALLOWLIST.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]]));
  return Object.fromEntries([...inherited, ...provider.environment]);
}
