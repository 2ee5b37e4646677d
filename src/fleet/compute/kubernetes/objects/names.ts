// How an Agent's objects are named and found.
import { sha256 } from '../../../../config/source.ts';
import type { Role } from '../../../runtime/launch.ts';
import type { Metadata } from '../api/kinds.ts';

export const MANAGED = { 'app.kubernetes.io/managed-by': 'reins' };

export const LABEL = {
  agent: 'reins/agent',
  namespace: 'reins/namespace',
  revision: 'reins/revision',
  role: 'reins/role',
  /** Of a Pod: `serve`, `try`, or an id for each question. */
  task: 'reins/task',
} as const;

export const ANNOTATION = {
  /** The SHA-256 of the policy that a Deployment's Pod was last given. */
  policy: 'reins/policy',
  /** How many Deployments its revision has. */
  parts: 'reins/parts',
} as const;

/** Whose an object is. What has no revision outlives them all. */
export interface Owner {
  readonly agent: string;
  readonly namespace?: string;
  readonly role?: Role;
  readonly revision?: string;
  readonly task?: string;
}

export function labelsOf(owner: Partial<Owner>): Record<string, string> {
  const keys = Object.keys(LABEL) as (keyof Owner)[];
  return Object.fromEntries(keys.flatMap((key) => (owner[key] === undefined ? [] : [[LABEL[key], owner[key]]])));
}

export const selectorOf = (owner: Owner, ...more: string[]) =>
  [...Object.entries(labelsOf(owner)).map((pair) => pair.join('=')), ...more].join();

export function ownerOf({ metadata: { labels = {} } }: { metadata: Metadata }): Owner {
  const [agent = '', role, revision, task] = [LABEL.agent, LABEL.role, LABEL.revision, LABEL.task].map(
    (key) => labels[key],
  );
  return { agent, role: role as Role | undefined, revision, task };
}

/** An Agent's id has at most 40 characters, so a Service's name stays within its 63. */
export function nameOf({ agent, role, revision }: Owner, suffix?: string): string {
  return [agent.replace('_', '-'), role, revision && sha256(revision).slice(0, 8), suffix].filter(Boolean).join('-');
}

export function metadataOf(owner: Owner, suffix?: string): Metadata {
  return { name: nameOf(owner, suffix), labels: { ...MANAGED, ...labelsOf(owner) } };
}

/** The name of a part's Service in the cluster's DNS. */
export const hostOf = (agent: string, role: Role, namespace: string) => `${nameOf({ agent, role })}.${namespace}.svc`;
