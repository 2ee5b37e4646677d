import * as z from 'zod/mini';
import { nameSchema } from '../admission/index.ts';
import type { HarnessId } from '../admission/vocabulary.ts';
import { anyRunsCodex, checkPolicy, newestPolicy, policyText } from '../policy.ts';
import { made, type Stored } from '../store/records.ts';
import { policyVersionView, policyView } from '../views.ts';
import { ApiFailure } from './failure.ts';
import {
  changing,
  deleteRoute,
  expectedGeneration,
  listed,
  pageSchema,
  reading,
  readRoutes,
  requireCurrent,
  requireFreeName,
  requireIn,
  type Site,
} from './route.ts';

const policyTextSchema = z.string();

function requireFit(text: string, harness: HarnessId): void {
  const faults = checkPolicy(text, harness);
  if (faults.length) throw new ApiFailure(400, faults);
}

/** A stored policy is known to fit only embedded Agents. */
export async function requireCodexPolicy({ db }: Site, id: string | null): Promise<void> {
  requireFit(await policyText(db, await newestPolicy(db, id)), 'codex');
}

/** The same text makes no new version, unless its rollout halted: that tries it again. */
export async function savePolicy(site: Site, name: string, text: string, stored?: Stored['policy']) {
  if (stored?.text === text && stored.rollout.status !== 'halted') return stored;
  const { db, namespaceId } = site;
  requireFit(text, 'openclaw');
  if (!stored) await requireFreeName(site, 'policy', name);
  else if (await anyRunsCodex(db, await db.linked('agent', stored.id))) requireFit(text, 'codex');
  const fields = { namespaceId, text, version: (stored?.version ?? 0) + 1 };
  const rollout = { status: stored ? 'running' : 'succeeded' } as const;
  const policy = await db.put('policy', { ...(stored ?? made('pol')), ...fields, name, rollout });
  await db.put('policyVersion', { ...made('pov'), ...fields, policyId: policy.id });
  if (stored) await db.work.request('policy', policy.id);
  return policy;
}

export const policyRoutes = [
  changing({
    at: 'POST ~/policies',
    action: 'policy.create',
    summary: 'Create a policy from the text of an aw.yaml.',
    body: z.strictObject({ name: nameSchema, text: policyTextSchema }),
    view: policyView,
    status: 201,
    handle: (call) => savePolicy(call, call.body.name, call.body.text),
  }),
  changing({
    at: 'PATCH ~/policies/:id',
    action: 'policy.update',
    summary: 'Add a version, and reload its running Agents.',
    body: z.strictObject({ text: policyTextSchema, expectedVersion: expectedGeneration }),
    view: policyView,
    async handle(call) {
      const stored = await requireIn(call, 'policy', call.id);
      requireCurrent('expectedVersion', call.body.expectedVersion, stored.version);
      return savePolicy(call, stored.name, call.body.text, stored);
    },
  }),
  reading({
    at: 'GET ~/policies/:id/versions',
    action: 'policy.versions',
    summary: "List a policy's versions, oldest first.",
    query: z.omit(pageSchema, { name: true }),
    view: z.array(policyVersionView),
    handle: async (call) => listed(call.db, 'policyVersion', (await requireIn(call, 'policy', call.id)).id, call.query),
  }),
  ...readRoutes('policy', 'policies', policyView),
  deleteRoute('policy', 'policies'),
];
