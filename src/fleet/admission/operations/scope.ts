import type { Path } from '../../../diagnostics/diagnostic.ts';
import type { Installation } from '../installation.ts';
import type { PlannedAgent, SecretBindings } from '../resources.ts';
import { Setting } from '../setting.ts';
import { type Fault, invalid } from '../verdict.ts';

export interface Reference {
  readonly kind: 'secret' | 'service_account' | 'credential_source' | 'repository';
  readonly id: string;
}

/** What admission may ask about the Namespace of a request. */
export interface Lookup {
  readonly namespaceId: string;
  /** Nothing, unless the Namespace has it and the caller may use it. Only a credential source has a `type`. */
  find(reference: Reference): Promise<{ readonly type?: string } | undefined>;
  isAgentNameTaken(name: string): Promise<boolean>;
}

/** Where a request is judged. Without a lookup, all that it refers to is taken to be there. */
export interface Scope {
  readonly installation: Installation;
  readonly lookup?: Lookup;
}

export interface Resolved {
  /** References that leave the Namespace. They are never looked up. */
  readonly foreign: readonly Fault[];
  readonly missing: readonly Fault[];
  readonly sourceType?: string;
}

type Mention = Reference & { readonly path: Path; readonly namespaceId?: string };

export function bindingMentions(secretBindings: SecretBindings = {}): Mention[] {
  return new Setting({ secretBindings }).select('secretBindings.*').flatMap(({ key, path }) => {
    const source = secretBindings[key]?.source;
    return source ? { ...source, path: [...path, 'source'] } : [];
  });
}

export function authMentions({ harnessAuth: auth }: PlannedAgent): Mention[] {
  if (auth?.method === 'credential_source') {
    return [{ kind: 'credential_source', id: auth.sourceId, path: ['harnessAuth', 'sourceId'] }];
  }
  return auth && 'source' in auth && auth.source ? [{ ...auth.source, path: ['harnessAuth', 'source'] }] : [];
}

export function repositoryMentions({ repositoryBindings = [] }: PlannedAgent): Mention[] {
  return repositoryBindings.map(({ repositoryRef: id }, index) => ({
    kind: 'repository',
    id,
    path: ['repositoryBindings', index, 'repositoryRef'],
  }));
}

/** A valid request makes fewer, and one with more is refused for its size. */
const MOST_LOOKUPS = 128;

export async function resolve({ lookup }: Scope, mentions: readonly Mention[]): Promise<Resolved> {
  const [foreign, missing]: [Fault[], Fault[]] = [[], []];
  let sourceType: string | undefined;
  if (!lookup) return { foreign, missing };
  for (const mention of mentions.slice(0, MOST_LOOKUPS)) {
    const { kind, id, namespaceId = lookup.namespaceId } = mention;
    const message = `It must name a ${kind.replace('_', ' ')} of this Namespace.`;
    if (namespaceId !== lookup.namespaceId) {
      foreign.push(invalid(mention, 'foreign_reference', message));
      continue;
    }
    const found = await lookup.find({ kind, id });
    if (!found) missing.push(invalid(mention, 'unknown_reference', message));
    else if (kind === 'credential_source') sourceType = found.type;
  }
  return { foreign, missing, sourceType };
}
