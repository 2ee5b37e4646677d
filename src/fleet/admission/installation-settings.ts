import * as z from 'zod/mini';
import { COMPUTES, EXECUTION_MODES } from './vocabulary.ts';

const modes = z.optional(z.array(z.enum(EXECUTION_MODES)));
const cidrs = z.optional(z.array(z.string()));
const section = z.optional(z.looseObject({}));

/** The trusted settings that admission reads. A Compute's sections may hold more, for its back end to read. */
export const installationSchema = z.strictObject({
  /** `custom` is a Driver with none of the optional checks. */
  compute: z.optional(z.enum([...COMPUTES, 'custom'])),
  runtime: z.optional(
    z.looseObject({ gatewayNodeSelector: z.optional(z.record(z.string(), z.string())), channels: section }),
  ),
  gatewayRouting: section,
  network: z.optional(
    z.looseObject({
      gatewayTrustedProxyCidrs: cidrs,
      pluginStatusProxySourceCidrs: cidrs,
      repositoryCredentials: section,
    }),
  ),
  sandbox: z.optional(z.strictObject({ id: z.string(), credentialGateway: z.optional(z.boolean()) })),
  harnesses: z.optional(z.strictObject({ openclaw: modes, codex: modes })),
  logLevel: z.optional(z.enum(['debug', 'info', 'warn', 'error'])),
});

export type InstallationSettings = z.infer<typeof installationSchema>;
