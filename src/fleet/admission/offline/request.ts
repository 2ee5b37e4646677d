import * as z from 'zod/mini';
import { type Diagnostic, warning } from '../../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../../diagnostics/schema.ts';
import { asObject } from '../../../engine/json.ts';
import * as admission from '../index.ts';
import { readModelPolicy } from '../rules/model-policy.ts';
import { Setting } from '../setting.ts';
import { type Verdict, verdictOf } from '../verdict.ts';

const OPERATIONS = [
  ...(['configuration.save', 'preset.save'] as const),
  ...(['agent.validate', 'agent.save', 'agent.provision', 'agent.deploy'] as const),
] as const;

const draftRequest = z.strictObject({
  operation: z.enum(OPERATIONS),
  installation: z.optional(admission.installationSchema),
  configuration: z.optional(z.partial(admission.configurationSchema)),
  preset: z.optional(z.partial(admission.presetSchema, { name: true })),
  agent: z.optional(admission.plannedAgentSchema),
  stored: z.optional(admission.storedAgentSchema),
});
const agentRequest = z.extend(draftRequest, { agent: z.optional(admission.agentSchema) });
const presetRequest = z.required(agentRequest, { preset: true });

type Request = z.infer<typeof presetRequest>;

/** Faults of the request's text or shape, as a verdict. */
export function malformed(diagnostics: readonly Diagnostic[]): Verdict {
  return verdictOf(diagnostics.map((diagnostic) => ({ ...diagnostic, path: diagnostic.path ?? [], status: 400 })));
}

export interface RequestVerdict extends Verdict {
  /** With status 200: what admission accepts of this Agent, and Reins would still refuse to deploy. */
  readonly warnings?: readonly Diagnostic[];
}

/** Judges an admission request as the control plane would, taking all that it refers to as there. */
export async function admitRequest(document: unknown): Promise<RequestVerdict> {
  const { operation } = asObject(document);
  const schema =
    operation === 'agent.validate' ? draftRequest : operation === 'preset.save' ? presetRequest : agentRequest;
  const faults = checkSchema(schema, document);
  if (faults.length) return malformed(faults);

  const request = document as Request;
  const scope = { installation: admission.openInstallation(request.installation ?? {}) };
  const configuration = { values: {}, ...request.configuration };
  const verdict = await judge(request, scope, configuration);
  if (verdict.status !== 200 || !request.operation.startsWith('agent.')) return verdict;
  const { values } = configuration;
  const harness = readModelPolicy(new Setting(values)).harness;
  const undeployable =
    harness && admission.admitReinsPlugin(values, harness, scope.installation.compute, request.agent?.harnessAuth);
  const warnings = undeployable?.diagnostics.map(({ code, path, message }) =>
    warning(code, `This is admitted, but would not deploy. ${message}`, { path }),
  );
  return warnings?.length ? { ...verdict, warnings } : verdict;
}

async function judge(
  request: Request,
  scope: admission.Scope,
  configuration: admission.Configuration,
): Promise<Verdict> {
  const { agent = {}, stored } = request;
  switch (request.operation) {
    case 'configuration.save':
      return admission.admitConfiguration(scope, configuration);
    case 'preset.save':
      return admission.admitPreset(scope, request.preset.template);
    case 'agent.validate':
      return admission.admitDraft(scope, agent, configuration);
    case 'agent.save':
      return admission.admitAgent(scope, agent, configuration, stored);
    case 'agent.provision':
      return admission.admitProvisioning(scope, agent, configuration);
    case 'agent.deploy':
      return admission.admitDeployment(scope, agent, configuration, stored);
  }
}
