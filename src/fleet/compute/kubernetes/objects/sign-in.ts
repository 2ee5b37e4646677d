// The gateway's address and sign-in, as admission says that the Compute writes them.
import { asObject, type Json, type JsonObject } from '../../../../engine/json.ts';
import { OWN_IDENTITY } from '../../../admission/compute/kubernetes/trusted-proxy.ts';
import type { Cluster } from '../settings.ts';

/** Without it, OpenClaw gives an HTTP caller all scopes. */
const SCOPES_HEADER = 'x-openclaw-scopes';

const listOf = (value: Json | undefined): readonly Json[] | undefined => (Array.isArray(value) ? value : undefined);

export function gatewaySettings(values: JsonObject, { network, gatewayRouting }: Cluster): JsonObject {
  // OpenClaw does not start with both a token and a trusted proxy.
  const { token: _unused, ...auth } = asObject(asObject(values.gateway).auth);
  const proxy = asObject(auth.trustedProxy);
  const allowUsers = listOf(proxy.allowUsers) ?? [OWN_IDENTITY];
  const added = gatewayRouting || allowUsers.length > 1 ? [SCOPES_HEADER] : [];
  const requiredHeaders = [...new Set([...(listOf(proxy.requiredHeaders) ?? []), ...added])];
  return {
    bind: 'lan',
    trustedProxies: network.gatewayTrustedProxyCidrs,
    allowRealIpFallback: true,
    auth: {
      ...auth,
      mode: 'trusted-proxy',
      identityScopes: { ...asObject(auth.identityScopes), [OWN_IDENTITY]: ['operator.admin'] },
      trustedProxy: { ...proxy, userHeader: 'x-occ-identity', allowLoopback: false, allowUsers, requiredHeaders },
    },
  };
}
