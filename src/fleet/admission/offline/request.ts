import * as z from 'zod/mini';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../../diagnostics/schema.ts';
import { asObject } from '../../../engine/json.ts';
import * as admission from '../index.ts';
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

/** Faults of the request's text or shape, as a verdict. */
export function malformed(diagnostics: readonly Diagnostic[]): Verdict {
  return verdictOf(diagnostics.map((diagnostic) => ({ ...diagnostic, path: diagnostic.path ?? [], status: 400 })));
}

/** Judges an admission request as the control plane would, taking all that it refers to as there. */
export async function admitRequest(document: unknown): Promise<Verdict> {
  const { operation } = asObject(document);
  const schema =
    operation === 'agent.validate' ? draftRequest : operation === 'preset.save' ? presetRequest : agentRequest;
  const faults = checkSchema(schema, document);
  if (faults.length) return malformed(faults);

  const request = document as z.infer<typeof presetRequest>;
  const { agent = {}, stored } = request;
  const scope = { installation: admission.openInstallation(request.installation ?? {}) };
  const configuration = { values: {}, ...request.configuration };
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
