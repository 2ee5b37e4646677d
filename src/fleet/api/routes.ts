import { agentRoutes } from './agents.ts';
import { applyRoute } from './apply.ts';
import { callRoutes } from './calls.ts';
import { configurationRoutes } from './configurations.ts';
import { deploymentRoutes } from './deployments.ts';
import { keyRoutes } from './keys.ts';
import { namespaceRoutes } from './namespaces.ts';
import { describeApi } from './openapi.ts';
import { policyRoutes } from './policies.ts';
import { presetRoutes } from './presets.ts';
import { provisioningRoutes } from './provisioning.ts';
import type { Route } from './route.ts';
import { secretRoutes } from './secrets.ts';

export const ROUTES: readonly Route[] = [
  ...namespaceRoutes,
  ...keyRoutes,
  ...secretRoutes,
  ...configurationRoutes,
  ...presetRoutes,
  ...policyRoutes,
  ...agentRoutes,
  ...deploymentRoutes,
  ...callRoutes,
  ...provisioningRoutes,
  applyRoute,
];

export const openApiDocument = (): object => describeApi(ROUTES);
