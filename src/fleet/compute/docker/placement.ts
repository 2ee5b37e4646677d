// What Docker settles for a gateway: it listens on its container's network, where the Engine and its neighbours reach it.
import { asObject } from '../../../engine/json.ts';
import { CONTAINER } from '../../runtime/launch.ts';
import type { Placement } from '../../runtime/parts.ts';
import { ComputeFailure, type Workload } from '../driver.ts';
import { harnessHost } from './container-spec.ts';

const refused = (rule: string) => new ComputeFailure('GATEWAY_SETTING_REFUSED', `On Docker, gateway.${rule}.`);

/** Throws for a setting with which the gateway could not serve there. */
export function placementOf({ agent, revision }: Workload, publishedPort: string): Placement {
  const { auth, tls, tailscale, controlUi } = asObject(revision.configuration.gateway);
  if (asObject(auth).mode === 'none') throw refused('auth.mode must not be none, since other containers can reach it');
  if (asObject(tls).enabled === true) throw refused('tls.enabled must be unset or false');
  if ((asObject(tailscale).mode ?? 'off') !== 'off') throw refused('tailscale.mode must be unset or off');
  // A browser names the published port, which the gateway does not know for its own.
  const allowedOrigins = ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${publishedPort}`);
  return {
    ports: CONTAINER.ports,
    gateway: { bind: 'lan', controlUi: { allowedOrigins, ...asObject(controlUi) } },
    harnessHost: harnessHost(agent.id),
  };
}
