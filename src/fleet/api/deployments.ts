// What starts and stops Agents. Each call stores what is wanted, and the reconciler does it.
import * as z from 'zod/mini';
import { sha256 } from '../../config/source.ts';
import { admitDeployment, admitReinsPlugin, type DeployVerdict } from '../admission/index.ts';
import { hostFor, NO_HOST } from '../compute/hosts.ts';
import { modelKeyVariable } from '../model-key.ts';
import { newestPolicy } from '../policy.ts';
import { type AgentRecord, made, numbered, type Stored } from '../store/records.ts';
import { agentView, deploymentView, revisionView } from '../views.ts';
import { requireAgent, showAgent } from './agents.ts';
import { canonical } from './canonical.ts';
import { ApiFailure, refuseField, requireAdmitted } from './failure.ts';
import { requireCodexPolicy } from './policies.ts';
import { changing, findIn, listed, pageSchema, reading, requireIn, type Site, scopeOf } from './route.ts';

/** A Kubernetes Secret holds 1 MiB, and so does a process's environment on macOS. */
const MOST_SECRET_BYTES = 1_000_000;

type Revision = Stored['revision'];

/** What a revision is made from: an Agent and its Configuration as they are now, or as an earlier revision had them. */
type Source = Pick<
  Revision,
  | 'configurationId'
  | 'configurationGeneration'
  | 'configuration'
  | 'secretBindings'
  | 'harnessAuth'
  | 'repositoryBindings'
  | 'rollbackOf'
> & { readonly harness: Pick<Revision['harness'], 'mode'> };

/** After Compute admission, Reins must also be able to run it under a policy. */
export function requireDeployable(
  { installation }: Site,
  auth: Source['harnessAuth'] | undefined,
  { admitted, ...verdict }: DeployVerdict,
) {
  requireAdmitted(verdict);
  if (!admitted) throw new Error('An admitted deployment has its values.');
  requireAdmitted(admitReinsPlugin(admitted.values, admitted.harness.id, installation.compute, auth));
  return admitted;
}

/** The Secrets that a revision reads, by variable. */
async function secretsOf(site: Site, { configuration, secretBindings = {}, harnessAuth: auth }: Source) {
  const ids = Object.entries(secretBindings).map(([name, { source }]) => [name, source.id] as const);
  if (auth && 'source' in auth && auth.source.kind === 'secret') {
    ids.push([modelKeyVariable(configuration), auth.source.id]);
  }
  const secrets: [string, Stored['secret']][] = [];
  for (const [name, id] of ids) secrets.push([name, await requireIn(site, 'secret', id)]);
  return secrets;
}

/** Admits the next revision, and stores nothing. */
export async function draftRevision(site: Site, agent: AgentRecord, earlier?: Revision) {
  const source: Source = earlier ? { ...earlier, rollbackOf: earlier.revision } : await currentSource(site, agent);
  const { secretBindings = {}, harnessAuth, repositoryBindings = [] } = source;
  const planned = { executionMode: source.harness.mode, harnessAuth, repositoryBindings };
  const configuration = { values: source.configuration, secretBindings };
  const { values, harness } = requireDeployable(
    site,
    harnessAuth,
    await admitDeployment(scopeOf(site), planned, configuration, agent),
  );
  if (site.driver.hosts && !(await hostFor(site.driver, site.db, agent))) throw new ApiFailure(409, NO_HOST.message);
  if (harness.id === 'codex') await requireCodexPolicy(site, agent.policyId);
  const secrets = await secretsOf(site, source);
  const generations = Object.fromEntries(secrets.map(([name, { generation }]) => [name, generation]));
  const { compute, sandbox } = site.installation;
  const revision: Revision = {
    ...source,
    ...made('rev'),
    namespaceId: agent.namespaceId,
    agentId: agent.id,
    revision: agent.lastRevision + 1,
    configurationKind: 'agent',
    configuration: values,
    harness,
    compute: { id: compute.id },
    sandboxDriverId: sandbox?.id,
    fingerprint: sha256(canonical({ values, secretBindings, planned, generations })),
  };
  return { revision, secrets };
}

async function currentSource(site: Site, agent: AgentRecord): Promise<Source> {
  const { configurationId, harnessAuth, repositoryBindings, executionMode: mode } = agent;
  const { values, generation, secretBindings } = await requireIn(site, 'configuration', configurationId);
  const configuration = { configurationId, configurationGeneration: generation, configuration: values, secretBindings };
  return { ...configuration, harnessAuth, repositoryBindings, harness: { mode } };
}

export async function deploy(site: Site, agent: AgentRecord, earlier?: Revision): Promise<Revision> {
  const { db, vault } = site;
  const { revision, secrets } = await draftRevision(site, agent, earlier);
  const { id } = await db.put('revision', revision);
  await db.put('deployment', {
    id,
    deploymentId: id,
    agentId: agent.id,
    revision: revision.revision,
    status: 'queued',
    progress: 'queued',
    progressAt: Date.now(),
    error: null,
    warnings: [],
  });
  const environment = Object.fromEntries(secrets.map(([name, secret]) => [name, vault.open(secret.sealed, secret.id)]));
  if (Buffer.byteLength(Object.values(environment).join('')) > MOST_SECRET_BYTES) {
    throw refuseField(400, 'secretBindings', "With the model key, an Agent's Secrets may have 1,000,000 bytes in all.");
  }
  const sealedEnvironment = vault.seal(JSON.stringify(environment), id);
  const pending = { revisionId: id, sealedEnvironment, policy: await newestPolicy(db, agent.policyId) };
  await redirect(site, agent, { pending, desiredRuntimeState: 'running', lastRevision: revision.revision });
  return revision;
}

export const stop = (site: Site, agent: AgentRecord) => redirect(site, agent, { desiredRuntimeState: 'stopped' });

/** Gives the Agent a new aim, in the place of any deployment that is under way. */
async function redirect({ db }: Site, agent: AgentRecord, aim: Partial<AgentRecord>): Promise<AgentRecord> {
  const dropped = agent.pending && (await db.get('deployment', agent.pending.revisionId));
  if (dropped) {
    const error = dropped.error ?? { code: 'SUPERSEDED', message: 'A later deploy, stop or delete took its place.' };
    await db.put('deployment', { ...dropped, status: 'failed', progress: 'done', error });
  }
  await db.work.request('agent', agent.id);
  return db.put('agent', { ...agent, pending: undefined, ...aim });
}

async function rollBack(site: Site, agent: AgentRecord, number: number | undefined): Promise<Revision> {
  const wanted = number ?? agent.served[1];
  if (wanted === undefined) throw new ApiFailure(409, 'No revision served before the last one. Name a revision.');
  const earlier = await site.db.named('revision', agent.id, numbered(wanted));
  if (!earlier) throw refuseField(400, 'revision', "It must be the number of one of the Agent's revisions.");
  return deploy(site, agent, earlier);
}

const partRoute = (kind: 'revision' | 'deployment', view: z.ZodMiniType) => [
  reading({
    at: `GET ~/agents/:id/${kind}s`,
    action: `${kind}.list`,
    summary: `List an Agent's ${kind}s, oldest first.`,
    query: z.omit(pageSchema, { name: true }),
    view: z.array(view),
    handle: async (call) => listed(call.db, kind, (await requireIn(call, 'agent', call.id)).id, call.query),
  }),
  reading({
    at: `GET ~/agents/:id/${kind}s/:part`,
    action: `${kind}.get`,
    summary: `Read one ${kind}, by the revision's id.`,
    view,
    async handle(call) {
      const revision = await findIn(call, 'revision', call.part);
      if (revision?.agentId !== call.id) throw new ApiFailure(404, 'This Agent has no such revision.');
      return call.db.get(kind, call.part);
    },
  }),
];

export const deploymentRoutes = [
  changing({
    at: 'POST ~/agents/:id/deploy',
    action: 'agent.deploy',
    summary: 'Make a revision and start it. With dryRun, ask whether that would be refused.',
    view: revisionView,
    status: 202,
    handle: async (call) => deploy(call, await requireAgent(call, call.id)),
  }),
  changing({
    at: 'POST ~/agents/:id/rollback',
    action: 'agent.rollback',
    summary: 'Deploy a copy of an earlier revision: by default, the one that served before the last.',
    body: z.strictObject({ revision: z.optional(z.int().check(z.minimum(1))) }),
    view: revisionView,
    status: 202,
    handle: async (call) => rollBack(call, await requireAgent(call, call.id), call.body.revision),
  }),
  changing({
    at: 'POST ~/agents/:id/stop',
    action: 'agent.stop',
    summary: 'Stop an Agent. Its revisions, state and workspace stay.',
    view: agentView,
    status: 202,
    handle: async (call) => showAgent(await stop(call, await requireAgent(call, call.id))),
  }),
  changing({
    at: 'DELETE ~/agents/:id',
    action: 'agent.delete',
    summary: 'Stop an Agent, and remove its revisions, state and workspace.',
    view: agentView,
    status: 202,
    async handle(call) {
      const agent = await requireIn(call, 'agent', call.id);
      return showAgent(await redirect(call, agent, { desiredRuntimeState: 'stopped', status: 'deleting' }));
    },
  }),
  ...partRoute('revision', revisionView),
  ...partRoute('deployment', deploymentView),
];
