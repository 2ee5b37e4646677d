import type { JsonObject } from '../../../engine/json.ts';
import type { HarnessAuth, SecretBindings } from '../resources.ts';
import type { Unresolved } from '../setting.ts';
import { conflict, type Faults } from '../verdict.ts';
import type { Harness, SANDBOX_FACETS } from '../vocabulary.ts';

/**
 * What a Compute would refuse. A check reads its arguments and the Installation's settings, never a back end, and
 * changes nothing. It gives all its faults in order. If it throws, the caller gets a fixed 409 and none of its text.
 */
export interface ComputeDriver {
  readonly id: string;
  /** Whether only a Secret binding can set a variable that a channel reads. */
  readonly bindsChannelSecrets?: boolean;

  /** Rules for every topology: at each Configuration or Preset save, at provisioning and at deployment. */
  validateConfiguration?(values: JsonObject, options?: { readonly unresolved?: Unresolved }): Faults;

  /**
   * Deployment and provisioning need it. `secretBindings` is null at an Agent's save, which takes only the rules
   * that depend on the Agent. `sourceType` is that of the credential source that `auth` names.
   */
  validateHarnessAuth?(
    harness: Harness,
    auth: HarnessAuth,
    values: JsonObject,
    secretBindings: SecretBindings | null,
    sourceType?: string,
  ): Faults;

  /** At deployment. Each fault answers 409 with its own message. */
  validateGatewaySettings?(values: JsonObject): Faults;

  /** Wherever an Agent's initial workspace files are, or were, at stake. */
  validateWorkspaceSetup?(harness: Harness, values: JsonObject, sandboxDriverId?: string): Faults;

  /** For an Agent with repository bindings; its deployment needs it. Any fault answers one fixed 409. */
  validateRepositoryCredentials?(harness: Harness, sandboxDriverId?: string): Faults;

  /** What Reins's own driver could not run, beyond the checks above. Only a real deployment asks. */
  validateRunnable?(values: JsonObject): Faults;

  /** A Compute without it cannot provision. Each fault answers 409 with its own message. */
  validateAgentProvisioning?(values: JsonObject): Faults;
}

/** Confines a dedicated Harness. */
export interface SandboxDriver {
  readonly id: string;
  readonly provisionsHarness: boolean;
  readonly facets: readonly (typeof SANDBOX_FACETS)[number][];
  /** Whether a gateway is paired with it, to put in the keys of credential sources. */
  readonly credentialGateway?: boolean;
  /** Where `configureAgent` moves the workspace, if it does. It is then the only workspace accepted. */
  readonly workspace?: string;
  /** Gets a copy of the values. Its result must select the same Harness. */
  configureAgent?(values: JsonObject, harness: Harness): JsonObject;
}

export const NO_REPOSITORIES = conflict(
  'repository_credentials',
  'This Compute cannot deliver repository credentials to this Agent.',
);

export const NO_CREDENTIAL_GATEWAY = conflict(
  'no_credential_gateway',
  'A credential source needs a Sandbox that is paired with its gateway.',
);
