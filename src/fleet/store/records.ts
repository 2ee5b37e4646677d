// What is stored: each resource as its view shows it, with what only the control plane needs.
import { randomUUID } from 'node:crypto';
import type { Agent } from '../admission/index.ts';
import type * as views from '../views.ts';
import type { PolicyRef, View } from '../views.ts';

/** All that it takes to run a revision again as it ran. */
export interface Release {
  readonly revisionId: string;
  /** Its variables, with the values that their Secrets had at the deploy. */
  readonly sealedEnvironment: string;
  /** The one that the Compute has accepted for it. */
  readonly policy: PolicyRef;
}

export interface AgentRecord
  extends Omit<View<typeof views.agentView>, 'activeRevisionId' | 'pendingRevisionId' | 'isReloading'> {
  /** Dropped once the setup is completed. */
  readonly initialWorkspaceFiles?: Agent['initialWorkspaceFiles'];
  readonly lastRevision: number;
  /** The numbers of the last two revisions that became ready, newest first. */
  readonly served: readonly number[];
  readonly active?: Release;
  readonly pending?: Release;
  /** A reload that is asked for and not yet done. */
  readonly wantedPolicy?: PolicyRef;
}

export interface Stored {
  namespace: View<typeof views.namespaceView>;
  key: View<typeof views.keyView> & { readonly hash: string };
  secret: View<typeof views.secretView> & { readonly sealed: string };
  configuration: View<typeof views.configurationView>;
  preset: View<typeof views.presetView>;
  policy: View<typeof views.policyView>;
  policyVersion: View<typeof views.policyVersionView>;
  agent: AgentRecord;
  /** Two revisions with one fingerprint would run the same. */
  revision: View<typeof views.revisionView> & { readonly fingerprint: string };
  /** It has its revision's id. `progressAt` is when the present step began. */
  deployment: View<typeof views.deploymentView> & { id: string; agentId: string; progressAt: number };
  provisioning: Record<'id' | 'namespaceId' | 'requestId' | 'digest' | 'agentId' | 'revisionId', string>;
}

export type Kind = keyof Stored;

/** The parent of what belongs to no Namespace. */
export const ROOT = '';

/** A number as a name that sorts. */
export const numbered = (number: number) => String(number).padStart(10, '0');

/** Where each record is listed. Its name is unique there, and orders the list. */
export const PLACES: { readonly [K in Kind]: (record: Stored[K]) => readonly [parent: string, name: string] } = {
  namespace: ({ name }) => [ROOT, name],
  key: ({ id }) => [ROOT, id],
  secret: ({ namespaceId, name }) => [namespaceId, name],
  configuration: ({ namespaceId, name, id }) => [namespaceId, name ?? id],
  preset: ({ namespaceId, name }) => [namespaceId, name],
  policy: ({ namespaceId, name }) => [namespaceId, name],
  policyVersion: ({ policyId, version }) => [policyId, numbered(version)],
  agent: ({ namespaceId, name }) => [namespaceId, name],
  revision: ({ agentId, revision }) => [agentId, numbered(revision)],
  deployment: ({ agentId, revision }) => [agentId, numbered(revision)],
  provisioning: ({ namespaceId, requestId }) => [namespaceId, requestId],
};

/** Each Agent with an active revision is linked to this. */
export const RUNNING = 'running';

/** What a record can be found by, beside its id and its name. */
export const LINKS: { readonly [K in Kind]?: (record: Stored[K]) => readonly (string | null | undefined)[] } = {
  key: ({ hash }) => [hash],
  agent: ({ configurationId, policyId, active, pending }) => [
    configurationId,
    policyId,
    active?.policy.id,
    pending?.policy.id,
    active && RUNNING,
  ],
};

export const newId = (prefix: string) => `${prefix}_${randomUUID()}`;

export const made = (prefix: string) => ({ id: newId(prefix), createdAt: new Date().toISOString() });
