// What is made on the Engine is found again by its labels. Ids are random, so no two installations share one.
import { sha256 } from '../../../config/source.ts';
import type { Role } from '../../runtime/launch.ts';
import type { AgentRef } from '../driver.ts';

export interface Owner {
  readonly namespace?: string;
  readonly agent?: string;
  readonly role?: Role;
  readonly revision?: string;
  /** A container serves, tries a revision or answers a question. A volume is a HOME, a bundle, or a claim on a port. */
  readonly use?: 'serve' | 'try' | 'ask' | 'home' | 'bundle' | 'port';
  /** How many containers serve the revision. */
  readonly parts?: string;
  /** The one that is published for the gateway. */
  readonly port?: string;
}

export interface Labelled {
  readonly Labels?: Readonly<Record<string, string>> | null;
}

const PREFIX = 'reins.';
const FORMAT = { [`${PREFIX}format`]: '1' };

export function labelsOf(owner: Owner): Record<string, string> {
  const given = Object.entries(owner).filter(([, value]) => value !== undefined);
  return { ...FORMAT, ...Object.fromEntries(given.map(([name, value]) => [PREFIX + name, value])) };
}

export function ownerOf({ Labels }: Labelled): Owner {
  const own = Object.entries(Labels ?? {}).filter(([name]) => name.startsWith(PREFIX));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(PREFIX.length), value]));
}

export const filtersOf = (owner: Owner) => ({ label: Object.entries(labelsOf(owner)).map((pair) => pair.join('=')) });

export const ownerFor = ({ id, namespaceId }: AgentRef) => ({ namespace: namespaceId, agent: id });

const short = (id: string) => sha256(id).slice(0, 16);

export function nameOf({ namespace = '', agent, role, revision, use }: Owner): string {
  const words = [short(agent ?? namespace), role, revision && short(revision), use !== 'serve' && use];
  return ['reins', ...words].filter(Boolean).join('-');
}
