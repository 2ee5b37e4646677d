import * as z from 'zod/mini';
import { sha256 } from '../../config/source.ts';
import { admitProvisioning, nameSchema } from '../admission/index.ts';
import { newId, type Stored } from '../store/records.ts';
import type { Reader } from '../store/store.ts';
import { provisioningView } from '../views.ts';
import { createAgent, newAgentSchema } from './agents.ts';
import { canonical } from './canonical.ts';
import { createConfiguration, inlineConfigurationSchema } from './configurations.ts';
import { deploy, requireDeployable } from './deployments.ts';
import { refuseField } from './failure.ts';
import { changing, reading, requireIn, type Site, scopeOf } from './route.ts';

const requestSchema = z.extend(z.omit(newAgentSchema, { configurationId: true }), {
  requestId: nameSchema,
  configuration: inlineConfigurationSchema,
});

/** All three are stored in one transaction, so only the deployment can ever be left to resume. */
async function provision(site: Site, request: z.infer<typeof requestSchema>): Promise<Stored['provisioning']> {
  const { db, namespaceId } = site;
  const { requestId, configuration, ...given } = request;
  const digest = sha256(canonical(request));
  const earlier = await db.named('provisioning', namespaceId, requestId);
  if (earlier?.digest === digest) return earlier;
  if (earlier) throw refuseField(409, 'requestId', 'It was used for another request.');

  requireDeployable(site, given.harnessAuth, await admitProvisioning(scopeOf(site), given, configuration));
  const { id: configurationId } = await createConfiguration(site, configuration);
  const { id: revisionId, agentId } = await deploy(site, await createAgent(site, { ...given, configurationId }));
  return db.put('provisioning', { id: newId('wrk'), namespaceId, requestId, digest, agentId, revisionId });
}

const DELETED = {
  status: 'failed',
  progress: 'done',
  error: { code: 'AGENT_DELETED', message: 'Its Agent is deleted.' },
};

async function show(db: Reader, { id, namespaceId, agentId, revisionId }: Stored['provisioning']) {
  const { status, progress: phase, error } = (await db.get('deployment', revisionId)) ?? DELETED;
  const url = `/namespaces/${namespaceId}/provisionings/${id}`;
  return {
    id: agentId,
    provisioning: { workId: id, status, phase, url, agentId, revisionId, error: error ?? undefined },
  };
}

export const provisioningRoutes = [
  changing({
    at: 'POST ~/agents/provision',
    action: 'agent.provision',
    summary: 'Create a Configuration and an Agent, and deploy it. The same requestId replays.',
    body: requestSchema,
    view: provisioningView,
    status: 202,
    handle: async (call) => show(call.db, await provision(call, call.body)),
  }),
  reading({
    at: 'GET ~/provisionings/:id',
    action: 'provisioning.get',
    summary: "Read a provisioning's progress.",
    view: provisioningView,
    handle: async (call) => show(call.db, await requireIn(call, 'provisioning', call.id)),
  }),
];
