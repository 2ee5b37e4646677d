// What Docker settles for a gateway: it listens on its container's network, where the Engine and its neighbours reach it.
import { asObject } from '../../../engine/json.ts';
import { CONTAINER } from '../../runtime/launch.ts';
import type { Placement } from '../../runtime/parts.ts';
import type { Workload } from '../driver.ts';
import { harnessHost } from './container-spec.ts';

export function placementOf({ agent, revision }: Workload, publishedPort: string): Placement {
  const { controlUi } = asObject(revision.configuration.gateway);
  // A browser names the published port, which the gateway does not know for its own.
  const allowedOrigins = ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${publishedPort}`);
  return {
    ports: CONTAINER.ports,
    gateway: { bind: 'lan', controlUi: { allowedOrigins, ...asObject(controlUi) } },
    harnessHost: harnessHost(agent.id),
  };
}
