import type { JsonObject } from '../../../engine/json.ts';
import { NO_CREDENTIAL_GATEWAY } from '../compute/driver.ts';
import type { Installation } from '../installation.ts';
import type { Configuration, PlannedAgent, StoredAgent } from '../resources.ts';
import { checkGeneralSettings } from '../rules/general.ts';
import { checkNoInlineCredentials } from '../rules/inline-credentials.ts';
import { checkSelectsHarness, readModelPolicy } from '../rules/model-policy.ts';
import { checkProviderSettings } from '../rules/providers.ts';
import { checkRoster } from '../rules/roster.ts';
import { Setting } from '../setting.ts';
import { conflict, type Faults, invalid, unavailable, type Verdict, verdictOf, withStatus } from '../verdict.ts';
import type { Harness } from '../vocabulary.ts';
import { saveRules } from './configuration.ts';
import { authMentions, bindingMentions, repositoryMentions, resolve, type Scope } from './scope.ts';
import * as steps from './steps.ts';

/** What a revision is made from. */
export interface Admitted {
  readonly harness: Harness;
  readonly values: JsonObject;
}

export interface DeployVerdict extends Verdict {
  /** Present with status 200. */
  readonly admitted?: Admitted;
}

type Subject = Awaited<ReturnType<typeof prepare>>;

/** To be asked before a revision is stored, so that a refusal never disturbs the one that runs. */
export async function admitDeployment(
  scope: Scope,
  agent: PlannedAgent,
  configuration: Configuration,
  stored: StoredAgent = {},
): Promise<DeployVerdict> {
  const subject = await prepare(scope, agent, configuration);
  const { foreign, missing } = subject.references;
  const hasSetup = stored.workspaceSetup !== undefined || steps.hasFiles(agent);
  return conclude(subject, verdictOf(foreign, deployRules(subject, hasSetup), withStatus(409, missing)));
}

/** For one request that saves a Configuration, creates an Agent on it and deploys that. */
export async function admitProvisioning(
  scope: Scope,
  agent: PlannedAgent,
  configuration: Configuration,
): Promise<DeployVerdict> {
  if (!scope.installation.compute.validateAgentProvisioning) {
    return verdictOf([
      unavailable('cannot_provision', 'This Compute cannot provision. Create the Agent, then deploy it.'),
    ]);
  }
  const subject = await prepare(scope, agent, configuration);
  const { foreign, missing } = subject.references;
  return conclude(subject, verdictOf(foreign, provisionRules(subject), missing));
}

async function prepare(scope: Scope, agent: PlannedAgent, { values: saved, secretBindings = {} }: Configuration) {
  const { installation } = scope;
  const mentions = [...authMentions(agent), ...repositoryMentions(agent), ...bindingMentions(secretBindings)];
  const root = new Setting(saved);
  const policy = readModelPolicy(root);
  const selected = policy.harness && { id: policy.harness, mode: steps.modeOf(agent) };
  const unapproved = selected && steps.approvalFault(installation, selected);
  // The rules that need a Harness are passed over without one. The others still report.
  const harness = unapproved ? undefined : selected;
  const { values, faults } = harness
    ? steps.admittedValues(installation, saved, harness)
    : { values: saved, faults: [] };
  const harnessFaults = [...checkSelectsHarness(root, policy), ...(unapproved ? [unapproved] : faults)];
  const references = await resolve(scope, mentions);
  return { installation, agent, saved, root, secretBindings, harness, harnessFaults, values, references };
}

function conclude({ harness, values }: Subject, verdict: Verdict): DeployVerdict {
  return verdict.status === 200 && harness ? { ...verdict, admitted: { harness, values } } : verdict;
}

function* deployRules(subject: Subject, hasSetup: boolean): Faults {
  const { installation, agent, saved, root, harness, values } = subject;
  const { compute, sandbox } = installation;
  yield* steps.checkSandboxMode(installation, agent);
  yield* checkRoster(root);
  yield* subject.harnessFaults;
  if (harness) yield* steps.checkConfined(installation, harness);
  if (!agent.harnessAuth)
    yield conflict('no_harness_auth', 'An Agent cannot be deployed until its Harness can sign in.');
  // On an embedded Agent no Sandbox would help, and the Compute names the method instead.
  if (agent.harnessAuth?.method === 'credential_source' && !sandbox && harness?.mode === 'dedicated') {
    yield NO_CREDENTIAL_GATEWAY;
  }

  // The stored row may be older than a rule.
  yield* checkProviderSettings(root);
  yield* checkGeneralSettings(root);
  yield* steps.ask(() => compute.validateConfiguration?.(saved));
  yield* checkNoInlineCredentials(root);

  yield* checkHarnessAuth(subject);
  yield* withStatus(
    409,
    steps.ask(() => compute.validateGatewaySettings?.(values)),
  );
  if (!harness) return;
  if (hasSetup) yield* steps.ask(() => compute.validateWorkspaceSetup?.(harness, values, sandbox?.id));
  yield* requireRepositories(installation, harness, agent);
}

function* provisionRules(subject: Subject): Faults {
  const { installation, agent, saved, secretBindings, harness, values } = subject;
  const { compute, sandbox } = installation;
  const auth = agent.harnessAuth;
  const isDedicated = steps.modeOf(agent) === 'dedicated';
  if (!isDedicated) yield invalid(steps.MODE, 'execution_mode', 'It must be dedicated to provision an Agent.');
  if (!auth || auth.method === 'runtime') {
    yield invalid(
      { path: ['harnessAuth'] },
      'auth_method',
      'To provision, it must be set, to a method other than runtime.',
    );
  }
  if (harness && auth && steps.isSecretBacked(auth)) {
    for (const fault of steps.ask(() => compute.validateHarnessAuth?.(harness, auth, values, null))) {
      if (fault.status !== 400) break;
      yield fault;
    }
  }
  yield* withStatus(
    409,
    steps.ask(() => compute.validateAgentProvisioning?.(values)),
  );
  yield* saveRules(installation, saved, secretBindings);
  yield* subject.harnessFaults;
  if (!harness || !isDedicated) return;
  yield* requireRepositories(installation, harness, agent);
  yield* steps.checkConfined(installation, harness);
  yield* checkHarnessAuth(subject);
  if (steps.hasFiles(agent)) yield* steps.ask(() => compute.validateWorkspaceSetup?.(harness, values, sandbox?.id));
}

function* checkHarnessAuth({ installation, agent, harness, values, secretBindings, references }: Subject): Faults {
  const { compute } = installation;
  const auth = agent.harnessAuth;
  if (!compute.validateHarnessAuth) yield steps.lacksCheck('validateHarnessAuth');
  if (!harness || !auth) return;
  yield* steps.ask(() => compute.validateHarnessAuth?.(harness, auth, values, secretBindings, references.sourceType));
}

function* requireRepositories(installation: Installation, harness: Harness, agent: PlannedAgent): Faults {
  if (agent.repositoryBindings?.length && !installation.compute.validateRepositoryCredentials) {
    yield steps.lacksCheck('validateRepositoryCredentials');
  }
  yield* steps.checkRepositories(installation, harness, agent);
}
