// Makes a Namespace match a manifest, through the same code as the single calls. It deletes nothing.
import { createPatch } from 'diff';
import { type Manifest, manifestSchema } from '../manifest.ts';
import { type AgentRecord, ROOT } from '../store/records.ts';
import type { Change } from '../store/store.ts';
import { appliedView, type View } from '../views.ts';
import { createAgent, requireAgent, updateAgent } from './agents.ts';
import { canonical } from './canonical.ts';
import { createConfiguration, updateConfiguration } from './configurations.ts';
import { deploy, draftRevision, stop } from './deployments.ts';
import { ApiFailure, refuseField } from './failure.ts';
import { createNamespace } from './namespaces.ts';
import { savePolicy } from './policies.ts';
import { savePreset } from './presets.ts';
import { type Call, changing, type Site } from './route.ts';
import { createSecret, updateSecret } from './secrets.ts';

type Applied = View<typeof appliedView>;
type Step = Omit<Applied['changes'][number], 'kind' | 'name'>;
type Section = Exclude<keyof Manifest, 'apiVersion' | 'namespace'>;
type Entry<S extends Section> = NonNullable<Manifest[S]>[string];

/** Two large texts with little in common would take too long to compare. */
const MOST_EDITS = 1000;

function step(id: string, before: string | undefined, after: string): Step {
  if (before === after) return { id, action: 'unchanged' };
  const patch = createPatch('', before ?? '', after, '', '', { maxEditLength: MOST_EDITS });
  return { id, action: before === undefined ? 'created' : 'updated', diff: patch?.slice(patch.indexOf('@@')) };
}

async function named<K extends 'secret' | 'configuration' | 'policy'>(
  site: Site,
  kind: K,
  name: string,
  field: string,
) {
  const record = await site.db.named(kind, site.namespaceId, name);
  if (!record) throw refuseField(400, field, `It must name a ${kind} of this Namespace or of the manifest.`);
  return record;
}

async function applySecret(site: Site, name: string, value: string): Promise<Step[]> {
  const stored = await site.db.named('secret', site.namespaceId, name);
  if (!stored) return [{ id: (await createSecret(site, name, value)).id, action: 'created' }];
  if (site.vault.open(stored.sealed, stored.id) === value) return [{ id: stored.id, action: 'unchanged' }];
  return [{ id: (await updateSecret(site, stored, value)).id, action: 'updated' }];
}

async function applyPolicy(site: Site, name: string, text: string): Promise<Step[]> {
  const stored = await site.db.named('policy', site.namespaceId, name);
  const { id, version } = await savePolicy(site, name, text, stored);
  const isRetry = stored?.text === text && stored.version !== version;
  return [isRetry ? { id, action: 'updated' } : step(id, stored?.text, text)];
}

async function applyConfiguration(site: Site, name: string, given: Entry<'configurations'>): Promise<Step[]> {
  const bindings = [];
  for (const [variable, secret] of Object.entries(given.secretBindings ?? {})) {
    bindings.push([variable, { source: (await named(site, 'secret', secret, 'secretBindings')).ref }] as const);
  }
  const wanted = { values: given.values, secretBindings: Object.fromEntries(bindings) };
  const stored = await site.db.named('configuration', site.namespaceId, name);
  const before = stored && canonical({ values: stored.values, secretBindings: stored.secretBindings ?? {} });
  const { id } = stored ?? (await createConfiguration(site, { name, ...wanted }));
  const done = step(id, before, canonical(wanted));
  if (stored && done.action === 'updated') await updateConfiguration(site, stored, wanted);
  return [done];
}

async function applyPreset(site: Site, name: string, template: Entry<'presets'>): Promise<Step[]> {
  const stored = await site.db.named('preset', site.namespaceId, name);
  const { id } = await savePreset(site, { name, template }, stored);
  return [step(id, stored && canonical(stored.template), canonical(template))];
}

const settingsOf = ({ configurationId, policyId, executionMode, harnessAuth, repositoryBindings = [] }: AgentRecord) =>
  canonical({ configurationId, policyId, executionMode, harnessAuth, repositoryBindings });

async function applyAgent(site: Site, name: string, given: Entry<'agents'>): Promise<Step[]> {
  const { harnessAuth: auth = null, executionMode = 'embedded', repositoryBindings = [], policy } = given;
  const wanted = {
    configurationId: (await named(site, 'configuration', given.configuration, 'configuration')).id,
    policyId: policy === undefined ? null : (await named(site, 'policy', policy, 'policy')).id,
    executionMode,
    repositoryBindings,
    harnessAuth:
      auth && 'secret' in auth
        ? { method: auth.method, source: (await named(site, 'secret', auth.secret, 'harnessAuth.secret')).ref }
        : auth,
  };
  const stored = await site.db.named('agent', site.namespaceId, name);
  let agent = stored
    ? await requireAgent(site, stored.id)
    : await createAgent(site, { name, ...wanted, initialWorkspaceFiles: given.initialWorkspaceFiles });
  const { id } = agent;
  const saved = step(id, stored && settingsOf(stored), settingsOf({ ...agent, ...wanted }));
  if (saved.action === 'updated') agent = await updateAgent(site, agent, wanted);

  const isStopped = agent.desiredRuntimeState === 'stopped';
  if (given.state === 'stopped' ? isStopped : !isStopped && (await runsAsSaved(site, agent))) return [saved];
  await (given.state === 'stopped' ? stop : deploy)(site, agent);
  const action = given.state === 'stopped' ? 'stopped' : 'deployed';
  return [...(saved.action === 'unchanged' ? [] : [saved]), { id, action }];
}

/** Whether a deploy would only make the revision that the Agent runs, or is starting. */
async function runsAsSaved(site: Site, agent: AgentRecord): Promise<boolean> {
  const release = agent.pending ?? agent.active;
  const running = release && (await site.db.get('revision', release.revisionId));
  return running?.fingerprint === (await draftRevision(site, agent)).revision.fingerprint;
}

export async function apply(call: Call<Change, Manifest, unknown>): Promise<Applied> {
  const { db, key, requestId, body: manifest } = call;
  const found = await db.named('namespace', ROOT, manifest.namespace);
  const usable = found && (key.namespaceId ?? found.id) === found.id ? found : undefined;
  const { id: namespaceId, name } = usable ?? (await createNamespace(call, manifest.namespace));
  const site = { ...call, namespaceId };
  const changes: Applied['changes'] = usable ? [] : [{ kind: 'namespace', name, id: namespaceId, action: 'created' }];

  async function each<S extends Section>(
    section: S,
    kind: string,
    applyOne: (site: Site, name: string, entry: Entry<S>) => Promise<Step[]>,
  ): Promise<void> {
    const refusals: ApiFailure[] = [];
    for (const [name, entry] of Object.entries(manifest[section] ?? {}) as [string, Entry<S>][]) {
      try {
        for (const done of await applyOne(site, name, entry)) changes.push({ kind, name, ...done });
      } catch (failure) {
        if (!(failure instanceof ApiFailure)) throw failure;
        refusals.push(failure.within(section, name));
      }
    }
    const faults = refusals.flatMap((refusal) => refusal.faults);
    if (refusals[0]) throw new ApiFailure(refusals[0].status, faults, refusals[0].code);
  }
  await each('secrets', 'secret', applySecret);
  await each('policies', 'policy', applyPolicy);
  await each('configurations', 'configuration', applyConfiguration);
  await each('presets', 'preset', applyPreset);
  await each('agents', 'agent', applyAgent);

  for (const { kind, action, id: target } of changes.filter(({ action }) => action !== 'unchanged')) {
    await db.audit({ actor: key.id, namespaceId, action: `apply.${kind}.${action}`, target, outcome: 'ok', requestId });
  }
  const deployments: Applied['deployments'] = [];
  for (const name of Object.keys(manifest.agents ?? {})) {
    const agent = await db.named('agent', namespaceId, name);
    if (agent?.pending) deployments.push({ agentId: agent.id, name, revisionId: agent.pending.revisionId });
  }
  return { namespaceId, changes, deployments };
}

export const applyRoute = changing({
  at: 'POST /apply',
  action: 'apply',
  summary: 'Create, update, deploy and stop what a manifest lists: all of it, or none.',
  body: manifestSchema,
  view: appliedView,
  handle: apply,
});
