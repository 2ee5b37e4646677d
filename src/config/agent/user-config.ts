// The user's config.hcl: where providers come from on this machine.
import { isAbsolute } from 'node:path';
import { filled, string, stringThat } from '../hcl/readers.ts';
import type { EnvLookUp } from '../hcl/reading.ts';
import type { Section } from '../hcl/section.ts';
import type { Distribution, Mirror } from './model.ts';
import { refuseSecret, secretVariable } from './secrets.ts';

const absolutePath = stringThat((text) => isAbsolute(text), 'It must be the absolute path of a program.');
const serverUrl = stringThat(
  isServerUrl,
  'It must be an https:// address (http:// only on this machine), with no password, query or fragment.',
);

/** Whether programs and tokens may travel to and from this address. */
export function isSecure({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname));
}

export function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const url = new URL(text);
  return isSecure(url) && !url.username && !url.password && !/[?#]/.test(text);
}

export function readUserConfig(root: Section, lookUp: EnvLookUp): Pick<Distribution, 'devOverrides' | 'mirrors'> {
  root.read({}, { blocks: ['dev_overrides', 'registry_mirror'] });
  const overrides = root.single('dev_overrides')?.readAll(absolutePath) ?? [];
  const registry = root.single('registry_mirror');
  return {
    devOverrides: new Map(overrides.flatMap(([{ name }, path]) => (path ? [[name, path]] : []))),
    mirrors: registry ? readMirrors(registry, lookUp) : [],
  };
}

function readMirrors(registry: Section, lookUp: EnvLookUp): Mirror[] {
  const { default: usual } = registry.read({ default: serverUrl }, { blocks: ['mirror'] });
  const mirrors = new Map<string, Mirror>(usual ? [['', { prefix: '', url: usual }]] : []);
  for (const section of registry.repeated('mirror')) {
    const { prefix, url } = section.read(
      { prefix: filled, url: serverUrl },
      { required: ['prefix', 'url'], apart: ['auth'] },
    );
    const authVariable = readAuth(section, lookUp);
    if (!prefix || !url) continue;
    if (mirrors.has(prefix)) section.site.refuse('duplicate_block', 'Two mirrors have this prefix.');
    mirrors.set(prefix, { prefix, url, authVariable });
  }
  return [...mirrors.values()].sort((one, other) => other.prefix.length - one.prefix.length);
}

function readAuth(mirror: Section, lookUp: EnvLookUp): string | undefined {
  const auth = mirror.body.attributes.find(({ name }) => name === 'auth');
  if (!auth) return undefined;
  const variable = secretVariable(auth.value);
  if (variable === undefined) return refuseSecret(mirror.site.child(auth.name, auth.value));
  mirror.value(auth, string, lookUp);
  return variable;
}
