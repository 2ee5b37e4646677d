// The Compute writes the Gateway's address and sign-in itself. A Configuration may repeat them, but not differ.
import { isDeepStrictEqual } from 'node:util';
import type { InstallationSettings } from '../../installation-settings.ts';
import { checkMappings } from '../../rules/providers.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';
import { checkTrustedProxy, OWN_IDENTITY } from './trusted-proxy.ts';

const GENERATED_PASSWORD = { source: 'env', provider: 'default', id: 'OPENCLAW_GATEWAY_PASSWORD' };
const ADMIN = 'operator.admin';
const SCOPE = /^operator\.(admin|read|write|approvals|pairing|questions|talk(\.secrets)?|sessions\.(read|write))$/;
const STRIPPED_HEADERS = ['authorization', 'cookie', 'forwarded', 'x-forwarded-for', 'x-api-key'];

const valuesIn = (list: Setting) => list.items().map(({ value }) => value);
const refuse = (setting: Setting, accepted: string) =>
  invalid(setting, 'gateway_setting', `On Kubernetes it must be unset or ${accepted}.`);

function* onlyAs(setting: Setting, accepted: unknown): Faults {
  if (setting.isSet && !isDeepStrictEqual(setting.value, accepted)) yield refuse(setting, JSON.stringify(accepted));
}

/** With private status, the Gateway signs in to itself to confirm the workspace node. */
export function* checkCodexPassword(root: Setting, { runtime, gatewayRouting, network }: InstallationSettings): Faults {
  const password = root.at('gateway.auth.password');
  if (runtime && gatewayRouting && network?.pluginStatusProxySourceCidrs?.length && !password.isSet) {
    const message = `On this Installation dedicated Codex needs it set to ${JSON.stringify(GENERATED_PASSWORD)}.`;
    yield invalid(password, 'gateway_password', message);
  }
}

export function* checkGatewaySettings(root: Setting, { network }: InstallationSettings): Faults {
  const gateway = root.at('gateway');
  const [tls, bind, proxies] = [gateway.at('tls.enabled'), gateway.at('bind'), gateway.at('trustedProxies')];
  yield* checkMappings(root.select('gateway', 'gateway.auth', 'gateway.auth.trustedProxy'));
  yield* checkTrustedProxy(root);
  if (tls.value === true) yield refuse(tls, 'false');
  yield* onlyAs(gateway.at('tailscale.mode'), 'off');
  const bindsAll = bind.value === 'custom' && gateway.at('customBindHost').value === '0.0.0.0';
  if (bind.isSet && bind.value !== 'lan' && bind.value !== 'auto' && !bindsAll) {
    yield refuse(bind, 'lan, auto, or custom with gateway.customBindHost 0.0.0.0');
  }
  yield* onlyAs(gateway.at('auth.mode'), 'trusted-proxy');
  yield* onlyAs(gateway.at('auth.password'), GENERATED_PASSWORD);
  const areTrusted = isDeepStrictEqual(new Set(valuesIn(proxies)), new Set(network?.gatewayTrustedProxyCidrs));
  if (proxies.isSet && !(Array.isArray(proxies.value) && areTrusted)) {
    yield refuse(proxies, "the same list as the Installation's network.gatewayTrustedProxyCidrs");
  }
  yield* onlyAs(gateway.at('allowRealIpFallback'), true);
  yield* onlyAs(gateway.at('auth.trustedProxy.userHeader'), 'x-occ-identity');
  yield* onlyAs(gateway.at('auth.trustedProxy.allowLoopback'), false);
  yield* checkScopes(gateway.at('auth'));
  for (const headers of gateway.select('auth.trustedProxy.requiredHeaders')) {
    const arrives = ({ text }: Setting) =>
      text && text === text.trim() && !STRIPPED_HEADERS.includes(text.toLowerCase());
    if (!Array.isArray(headers.value) || !headers.items().every(arrives)) {
      yield refuse(headers, `a list of trimmed names other than ${STRIPPED_HEADERS.join(', ')}`);
    }
  }
}

function* checkScopes(auth: Setting): Faults {
  const users = new Set([OWN_IDENTITY, ...valuesIn(auth.at('trustedProxy.allowUsers'))]);
  for (const grants of auth.select('identityScopes')) {
    const isScopeList = (list: Setting) =>
      Array.isArray(list.value) && list.items().every(({ text = '' }) => SCOPE.test(text));
    if (!isDeepStrictEqual(grants.at(OWN_IDENTITY).value, [ADMIN])) {
      yield refuse(grants, `give ${OWN_IDENTITY} exactly ["${ADMIN}"]`);
    }
    if (!grants.fields().every(({ key }) => users.has(key))) yield refuse(grants, 'name only identities in allowUsers');
    if (!grants.fields().every(isScopeList)) yield refuse(grants, 'give each identity a list of known operator scopes');
  }
  const approved = auth.at('trustedProxy.deviceAutoApprove.scopes');
  if (users.size > 1 && approved.items().some(({ text }) => text?.trim() === ADMIN)) {
    yield refuse(approved, `leave out ${ADMIN}, once allowUsers holds anyone but ${OWN_IDENTITY}`);
  }
}
