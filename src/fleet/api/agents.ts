import * as z from 'zod/mini';
import { admitAgent, admitDraft, agentSchema, idSchema, plannedAgentSchema } from '../admission/index.ts';
import { hasFiles, modeOf } from '../admission/operations/steps.ts';
import { anyRunsCodex, newestPolicy } from '../policy.ts';
import { type AgentRecord, made } from '../store/records.ts';
import type { Reader } from '../store/store.ts';
import { agentView, logView } from '../views.ts';
import { inlineConfigurationSchema } from './configurations.ts';
import { ApiFailure, refuseField, requireAdmitted } from './failure.ts';
import { requireCodexPolicy } from './policies.ts';
import {
  changing,
  expectedGeneration,
  findIn,
  limitSchema,
  reading,
  readRoutes,
  requireCurrent,
  requireFreeName,
  requireIn,
  type Site,
  scopeOf,
} from './route.ts';

const withPolicy = z.extend(agentSchema, { policyId: z.optional(z.nullable(idSchema('pol'))) });
export const newAgentSchema = z.required(withPolicy, { name: true, configurationId: true });
const updateSchema = z.extend(z.omit(withPolicy, { name: true, initialWorkspaceFiles: true }), { expectedGeneration });

export const showAgent = (agent: AgentRecord) => ({
  ...agent,
  activeRevisionId: agent.active?.revisionId,
  pendingRevisionId: agent.pending?.revisionId,
  isReloading: agent.wantedPolicy !== undefined,
});

/** One that can still be changed. */
export async function requireAgent(site: Site<Reader>, id: string): Promise<AgentRecord> {
  const agent = await requireIn(site, 'agent', id);
  if (agent.status === 'deleting') throw new ApiFailure(409, 'The Agent is being deleted.', 'AGENT_DELETING');
  return agent;
}

async function configurationFor(site: Site, agent: { configurationId: string; policyId?: string | null }) {
  const configuration = await findIn(site, 'configuration', agent.configurationId);
  if (!configuration) throw refuseField(400, 'configurationId', 'It must name a Configuration of this Namespace.');
  if (agent.policyId && !(await findIn(site, 'policy', agent.policyId))) {
    throw refuseField(400, 'policyId', 'It must name a policy of this Namespace.');
  }
  return configuration;
}

export async function createAgent(site: Site, given: z.infer<typeof newAgentSchema>): Promise<AgentRecord> {
  requireAdmitted(await admitAgent(scopeOf(site), given, await configurationFor(site, given)));
  await requireFreeName(site, 'agent', given.name);
  return site.db.put('agent', {
    ...made('agt'),
    ...given,
    namespaceId: site.namespaceId,
    generation: 1,
    policyId: given.policyId ?? null,
    executionMode: modeOf(given),
    harnessAuth: given.harnessAuth ?? null,
    workspaceSetup: hasFiles(given) ? 'pending' : undefined,
    desiredRuntimeState: 'stopped',
    status: 'active',
    runtime: { state: 'stopped' },
    lastRevision: 0,
    served: [],
  });
}

/** Another policy reaches a running Agent at once. The rest waits for its next deploy. */
export async function updateAgent(site: Site, stored: AgentRecord, given: z.infer<typeof updateSchema>) {
  const { expectedGeneration: expected, ...fields } = given;
  requireCurrent('expectedGeneration', expected, stored.generation);
  const agent = { ...stored, ...fields, generation: stored.generation + 1 };
  requireAdmitted(await admitAgent(scopeOf(site), agent, await configurationFor(site, agent), stored));
  if (agent.policyId === stored.policyId || !(stored.active || stored.pending)) return site.db.put('agent', agent);
  if (await anyRunsCodex(site.db, [stored])) await requireCodexPolicy(site, agent.policyId);
  await site.db.work.request('agent', agent.id);
  return site.db.put('agent', { ...agent, wantedPolicy: await newestPolicy(site.db, agent.policyId) });
}

export const agentRoutes = [
  reading({
    at: 'POST ~/agents/validate',
    action: 'agent.validate',
    summary: 'Ask whether a Configuration and an Agent on it would save. Stores nothing.',
    body: z.extend(z.omit(plannedAgentSchema, { configurationId: true }), { configuration: inlineConfigurationSchema }),
    async handle(call) {
      const { configuration, ...agent } = call.body;
      requireAdmitted(await admitDraft(scopeOf(call), agent, configuration));
    },
  }),
  changing({
    at: 'POST ~/agents',
    action: 'agent.create',
    summary: 'Create an Agent. Starts nothing.',
    body: newAgentSchema,
    view: agentView,
    status: 201,
    handle: async (call) => showAgent(await createAgent(call, call.body)),
  }),
  changing({
    at: 'PATCH ~/agents/:id',
    action: 'agent.update',
    summary: 'Change an Agent. Omitted fields stay.',
    body: updateSchema,
    view: agentView,
    handle: async (call) => showAgent(await updateAgent(call, await requireAgent(call, call.id), call.body)),
  }),
  ...readRoutes('agent', 'agents', agentView, showAgent),
  reading({
    at: 'GET ~/agents/:id/logs',
    action: 'agent.logs',
    summary: "Read the end of an Agent's log, or what has come since a cursor.",
    query: z.strictObject({ tail: limitSchema, cursor: z.optional(z.string().check(z.maxLength(200))) }),
    view: logView,
    async handle(call) {
      const { tail = 200, cursor } = call.query;
      return call.driver.logs(await requireAgent(call, call.id), { tail: Number(tail), cursor });
    },
  }),
];
