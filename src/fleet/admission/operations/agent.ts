import type { JsonObject } from '../../../engine/json.ts';
import type { Installation } from '../installation.ts';
import type { Agent, Configuration, PlannedAgent, StoredAgent } from '../resources.ts';
import { checkGeneralSettings } from '../rules/general.ts';
import { type ModelPolicy, readModelPolicy } from '../rules/model-policy.ts';
import { Setting } from '../setting.ts';
import { chain, type Faults, invalid, type Verdict, verdictOf, withStatus } from '../verdict.ts';
import { saveRules } from './configuration.ts';
import { authMentions, bindingMentions, repositoryMentions, resolve, type Scope } from './scope.ts';
import * as steps from './steps.ts';

/** The Configuration that an Agent is judged on. */
interface Saved {
  readonly values: JsonObject;
  readonly policy: ModelPolicy;
  /** Those of its general settings, unless they are reported already. */
  readonly faults: Faults;
}

/** An Agent's create or, with `stored`, its update. `configuration` is the stored one that the Agent names. */
export async function admitAgent(
  scope: Scope,
  agent: Agent,
  configuration: Configuration,
  stored?: StoredAgent,
): Promise<Verdict> {
  const root = new Setting(configuration.values);
  const saved = { values: configuration.values, policy: readModelPolicy(root), faults: checkGeneralSettings(root) };
  return verdictOf(await agentFaults(scope, agent, saved, stored));
}

/** The preflight: whether this Configuration would save, and this Agent could then be created on it. */
export async function admitDraft(scope: Scope, agent: PlannedAgent, configuration: Configuration): Promise<Verdict> {
  const { values, secretBindings } = configuration;
  // A preflight may come before its Secrets are saved.
  const { foreign } = await resolve(scope, bindingMentions(secretBindings));
  const isTaken = agent.name !== undefined && (await scope.lookup?.isAgentNameTaken(agent.name));
  const taken = isTaken ? [invalid({ path: ['name'] }, 'name_taken', 'It must be unique in the Namespace.')] : [];
  const policy = readModelPolicy(new Setting(values));
  return verdictOf(
    foreign,
    saveRules(scope.installation, values, secretBindings, undefined, policy),
    await agentFaults(scope, agent, { values, policy, faults: [] }),
    withStatus(409, taken),
  );
}

async function agentFaults(scope: Scope, agent: PlannedAgent, saved: Saved, stored?: StoredAgent): Promise<Faults> {
  const auth = await resolve(scope, authMentions(agent));
  const repositories = await resolve(scope, repositoryMentions(agent));
  // A Secret that is gone is left to deployment, so that the Agent can still be edited.
  const checked = auth.missing.length ? { ...agent, harnessAuth: null } : agent;
  return chain(auth.foreign, agentRules(scope.installation, checked, saved, stored), repositories.missing);
}

function* agentRules(installation: Installation, agent: PlannedAgent, saved: Saved, stored?: StoredAgent): Faults {
  const { compute, sandbox } = installation;
  const { policy } = saved;
  yield* steps.checkSandboxMode(installation, agent);
  yield* saved.faults;
  yield* policy.conflicts.filter(({ code }) => code === 'fallback_provider');
  if (!policy.harness) return;
  const harness = { id: policy.harness, mode: steps.modeOf(agent) };
  const unapproved = steps.approvalFault(installation, harness);
  if (unapproved?.status === 400) yield unapproved;
  if (unapproved) return;

  const { values, faults } = steps.admittedValues(installation, saved.values, harness);
  yield* faults;
  const auth = agent.harnessAuth;
  if (policy.primary && auth && (auth.method === 'runtime' || steps.isSecretBacked(auth))) {
    yield* steps.ask(() => compute.validateHarnessAuth?.(harness, auth, values, null));
  }
  yield* steps.checkRepositories(installation, harness, agent);
  if (touchesWorkspace(agent, stored)) {
    yield* steps.ask(() => compute.validateWorkspaceSetup?.(harness, values, sandbox?.id));
  }
}

function touchesWorkspace(agent: PlannedAgent, stored: StoredAgent | undefined): boolean {
  if (!stored) return steps.hasFiles(agent);
  if (stored.workspaceSetup !== 'completed') return stored.workspaceSetup === 'pending';
  const differ = (before?: string, after?: string) => before !== undefined && after !== undefined && before !== after;
  return differ(stored.configurationId, agent.configurationId) || differ(stored.executionMode, steps.modeOf(agent));
}
