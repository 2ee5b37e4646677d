// From a revision to what runs: each part with its files, and the Secrets that it alone gets.
import { isIPv6 } from 'node:net';
import type { Environment } from '../../engine/call.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import { TOKEN_VARIABLE } from '../../hosts/codex/harness/terms.ts';
import type { Workload } from '../compute/driver.ts';
import { dialing, harnessSettings } from './dedicated-codex.ts';
import { containerFolder } from './folder.ts';
import { type Bundle, CONTAINER, type Role } from './launch.ts';

export interface Part extends Bundle {
  /** They may reach it only as its environment. */
  readonly secrets: Environment;
}

/** What a Compute settles. */
export interface Placement {
  readonly ports: { readonly gateway: number; readonly harness?: number };
  /** The fields of `gateway` that replace the Configuration's. */
  readonly gateway?: JsonObject;
  /** The name or address by which the gateway reaches a dedicated Harness. */
  readonly harnessHost?: string;
}

/** The gateway comes first. */
export function partsOf(workload: Workload, placement: Placement): [Part, ...Part[]] {
  const { revision, secrets, keys, modelKeyVariable, workspaceFiles } = workload;
  if (revision.harness.id !== 'codex') return [gatewayOf(workload, placement, revision.configuration, secrets)];

  const { harnessHost: host, ports } = placement;
  if (!host || !ports.harness) throw new Error('A Compute that runs dedicated Codex says where its Harness is.');
  const url = `ws://${isIPv6(host) ? `[${host}]` : host}:${ports.harness}`;
  const values = dialing(revision.configuration, { url, workspace: containerFolder(CONTAINER.home).workspace });
  const { [modelKeyVariable]: modelKey = '', ...bound } = secrets;
  const token = { [TOKEN_VARIABLE]: keys.harness };
  return [
    gatewayOf(workload, placement, values, { ...bound, ...token }),
    // Both get the initial files: Codex reads AGENTS.md itself, and the Gateway sends it the others.
    partOf(workload, 'harness', ports.harness, {
      config: harnessSettings(revision.configuration),
      workspaceFiles,
      secrets: { [modelKeyVariable]: modelKey, ...token },
    }),
  ];
}

function gatewayOf(workload: Workload, placement: Placement, values: JsonObject, secrets: Environment): Part {
  const { keys, workspaceFiles } = workload;
  const { config, keyVariable } = gatewayConfig(values, placement);
  const signIn = keyVariable && { [keyVariable]: keys.gateway };
  const port = placement.ports.gateway;
  return partOf(workload, 'gateway', port, { config, workspaceFiles, secrets: { ...secrets, ...signIn } });
}

function partOf(workload: Workload, role: Role, port: number, own: Omit<Part, 'launch' | 'policy'>): Part {
  const secretNames = [...new Set([...Object.keys(own.secrets), workload.modelKeyVariable])];
  const { id: revisionId, harness } = workload.revision;
  const launch = { version: 1, role, revisionId, port, secretNames, dedicated: harness.id === 'codex' } as const;
  return { ...own, launch, policy: workload.policy };
}

/** `keyVariable` is where the gateway looks for the Agent's generated key, unless the Configuration has its own. */
function gatewayConfig(values: JsonObject, { ports, gateway: settled }: Placement) {
  const gateway = { mode: 'local', bind: 'loopback', ...asObject(values.gateway), ...settled, port: ports.gateway };
  const auth = asObject(asObject(gateway).auth);
  const needsToken = (auth.mode ?? 'token') === 'token' && auth.token === undefined && auth.password === undefined;
  const wantsPassword = asObject(auth.password).id === 'OPENCLAW_GATEWAY_PASSWORD';
  return {
    config: { ...values, gateway: { ...gateway, auth: needsToken ? { ...auth, mode: 'token' } : auth } },
    keyVariable: needsToken ? 'OPENCLAW_GATEWAY_TOKEN' : wantsPassword ? 'OPENCLAW_GATEWAY_PASSWORD' : undefined,
  } as const;
}
