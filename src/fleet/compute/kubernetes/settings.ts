// What an Installation says of its cluster.
import { isIP } from 'node:net';
import * as z from 'zod/mini';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../../diagnostics/schema.ts';
import type { InstallationSettings } from '../../admission/installation-settings.ts';

function isRange(text: string): boolean {
  const [, address = '', bits] = /^(.+)\/([1-9]\d{0,2})$/.exec(text) ?? [];
  return Number(bits) <= ({ 4: 32, 6: 128 }[isIP(address)] ?? 0);
}

function isPlainUrl(text: string): boolean {
  return /^https?:\/\/[^@/\s]+\/?$/.test(text) && URL.canParse(text);
}

const word = z.string().check(z.regex(/^\S+$/, 'It must be text with no spaces.'));
const labels = z.record(z.string(), z.string());
const range = z.string().check(z.refine(isRange, 'It must be a range such as 10.0.4.0/24, and not all addresses.'));
const quantity = z.string().check(z.regex(/^\d+(\.\d+)?([mkMGTPE]|[KMGTPE]i)?$/, 'It must be a quantity, as 10Gi is.'));
const quantities = z.optional(z.record(z.string(), z.union([quantity, z.number()])));
const namespace = z
  .string()
  .check(z.regex(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, 'It must have up to 63 small letters, digits or inner "-".'));

const pods = { namespace, podLabels: z.optional(labels) };
const peer = z.union([z.strictObject({ cidr: range }), z.strictObject(pods)]);
const destination = z.strictObject({ to: peer, port: z.int().check(z.minimum(1), z.maximum(65_535)) });

export const kubernetesSettings = z.strictObject({
  image: word,
  imagePullPolicy: z.optional(z.enum(['Always', 'IfNotPresent', 'Never'])),
  imagePullSecrets: z.optional(z.array(word)),
  /** It holds all Agents, so that the control plane needs no right beyond it. */
  namespace: z._default(namespace, 'reins-agents'),
  kubeconfig: z.optional(z.string()),
  context: z.optional(z.string()),
  storageClass: z.optional(word),
  storageSize: z._default(quantity, '10Gi'),
  resources: z._default(z.strictObject({ requests: quantities, limits: quantities }), {
    requests: { cpu: '100m', memory: '1Gi' },
    limits: { memory: '4Gi' },
  }),
  runtimeClass: z.optional(word),
  dns: z._default(peer, { namespace: 'kube-system' }),
  /** What an Agent may reach beside public HTTPS. */
  egress: z._default(z.array(destination), []),
});

/** Admission reads these loosely. Here each must be something that the Compute does. */
const sharedSettings = z.object({
  runtime: z.optional(
    z.strictObject({
      gatewayNodeSelector: z.optional(labels),
      channels: z.optional(
        z.extend(destination, {
          proxyUrl: z.string().check(z.refine(isPlainUrl, 'It must be an http or https URL, with no user or path.')),
        }),
      ),
    }),
  ),
  /** The Pods of the proxy that signs callers in. Its routes are its operator's to make. */
  gatewayRouting: z.optional(z.strictObject(pods)),
  network: z.strictObject({
    gatewayTrustedProxyCidrs: z.array(range).check(z.minLength(1, 'It must hold the addresses of your proxy.')),
    pluginStatusProxySourceCidrs: z.optional(z.array(range)),
    // No Compute has a broker, and that refusal comes from elsewhere.
    repositoryCredentials: z.optional(z.unknown()),
  }),
});

export type KubernetesSettings = z.infer<typeof kubernetesSettings>;
export type Peer = z.infer<typeof peer>;
export type Cluster = KubernetesSettings & z.infer<typeof sharedSettings>;

export const unfit = (installation: InstallationSettings): Diagnostic[] =>
  checkSchema(sharedSettings, { ...installation, network: installation.network ?? {} });

export const clusterOf = (own: KubernetesSettings, installation: InstallationSettings): Cluster => ({
  ...own,
  ...z.parse(sharedSettings, installation),
});
