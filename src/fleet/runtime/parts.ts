// From a revision to what runs: each part with its files, and the Secrets that it alone gets.
import type { Environment } from '../../engine/call.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import type { Workload } from '../compute/driver.ts';
import type { Bundle, Role } from './launch.ts';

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
  const { revision, secrets, keys, workspaceFiles } = workload;
  const { config, keyVariable } = gatewayConfig(revision.configuration, placement);
  const signIn = keyVariable && { [keyVariable]: keys.gateway };
  const port = placement.ports.gateway;
  return [partOf(workload, 'gateway', port, { config, workspaceFiles, secrets: { ...secrets, ...signIn } })];
}

function partOf(workload: Workload, role: Role, port: number, own: Omit<Part, 'launch' | 'policy'>): Part {
  const secretNames = [...new Set([...Object.keys(own.secrets), workload.modelKeyVariable])];
  const launch = { version: 1, role, revisionId: workload.revision.id, port, secretNames } as const;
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
