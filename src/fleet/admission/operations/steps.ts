// Steps that several operations share.
import { asObject, type JsonObject } from '../../../engine/json.ts';
import { NO_REPOSITORIES } from '../compute/driver.ts';
import type { Installation } from '../installation.ts';
import type { HarnessAuth, PlannedAgent } from '../resources.ts';
import { readModelPolicy } from '../rules/model-policy.ts';
import { Setting } from '../setting.ts';
import { conflict, type Fault, type Faults, invalid, unavailable } from '../verdict.ts';
import { type Harness, SANDBOX_FACETS, topologyOf } from '../vocabulary.ts';

export const MODE = { path: ['executionMode'] };

export const modeOf = ({ executionMode }: PlannedAgent) => executionMode ?? 'embedded';

export const hasFiles = ({ initialWorkspaceFiles = {} }: PlannedAgent) => Object.keys(initialWorkspaceFiles).length > 0;

/** A Secret that is not saved yet counts. */
export function isSecretBacked(auth: HarnessAuth): boolean {
  return auth.method !== 'runtime' && auth.method !== 'credential_source' && auth.source?.kind !== 'service_account';
}

/** Runs a Driver's check, if it has one. What it throws may quote a value, so none of that is passed on. */
export function* ask(check: () => Faults | undefined): Faults {
  try {
    yield* check() ?? [];
  } catch {
    yield conflict('driver_refused', 'The Compute Driver cannot accept this request.');
  }
}

export function* checkSandboxMode({ sandbox }: Installation, agent: PlannedAgent): Faults {
  if (sandbox && modeOf(agent) !== 'dedicated') {
    yield invalid(MODE, 'execution_mode', 'It must be dedicated, because the Installation selects a Sandbox Driver.');
  }
}

/** A 400 if the Harness is approved for the other mode only, and a 503 if for neither. */
export function approvalFault({ harnesses }: Installation, { id, mode }: Harness): Fault | undefined {
  const approved = harnesses[id] ?? [];
  if (approved.includes(mode)) return undefined;
  return approved.length
    ? invalid(MODE, 'execution_mode', `It must be ${approved[0]} for the Harness that the Configuration selects.`)
    : unavailable('harness_not_approved', 'The Installation does not approve the selected Harness.');
}

export function* checkConfined({ sandbox }: Installation, harness: Harness): Faults {
  const confines = sandbox?.provisionsHarness && SANDBOX_FACETS.every((facet) => sandbox.facets.includes(facet));
  if (topologyOf(harness) === 'dedicated openclaw' && !confines) {
    const needs = 'provisions the Harness and confines its network, files and processes';
    yield conflict('no_sandbox', `Dedicated OpenClaw needs a Sandbox Driver that ${needs}.`);
  }
}

export const lacksCheck = (name: string) => unavailable('driver_lacks_check', `The Compute Driver has no ${name}.`);

export function* checkRepositories({ compute, sandbox }: Installation, harness: Harness, agent: PlannedAgent): Faults {
  if (!agent.repositoryBindings?.length) return;
  const [fault] = ask(() => compute.validateRepositoryCredentials?.(harness, sandbox?.id));
  if (fault) yield NO_REPOSITORIES;
}

/** The values that a revision would hold: as the Sandbox Driver leaves them, under the logging policy. */
export function admittedValues({ sandbox, logLevel }: Installation, stored: JsonObject, harness: Harness) {
  let values = stored;
  const faults = [
    ...ask(() => {
      if (!sandbox?.configureAgent || harness.mode !== 'dedicated') return [];
      const configured = sandbox.configureAgent(structuredClone(stored), harness);
      if (readModelPolicy(new Setting(configured)).harness !== harness.id) {
        return [conflict('harness_changed', 'The Sandbox Driver changed the selected Harness.')];
      }
      values = configured;
      return [];
    }),
  ];
  const { redactSensitive: _dropped, ...logging } = asObject(values.logging);
  const diagnostics = asObject(values.diagnostics);
  const admitted: JsonObject = {
    ...values,
    logging: { ...logging, level: logLevel, consoleLevel: logLevel, consoleStyle: 'json' },
    diagnostics: { ...diagnostics, otel: { ...asObject(diagnostics.otel), logs: false } },
  };
  return { values: admitted, faults };
}
