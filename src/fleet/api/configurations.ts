import * as z from 'zod/mini';
import { admitConfiguration, type Configuration, configurationSchema, nameSchema } from '../admission/index.ts';
import { made, type Stored } from '../store/records.ts';
import { configurationView } from '../views.ts';
import { requireAdmitted } from './failure.ts';
import {
  changing,
  deleteRoute,
  expectedGeneration,
  readRoutes,
  requireCurrent,
  requireFreeName,
  requireIn,
  type Site,
  scopeOf,
} from './route.ts';

export const inlineConfigurationSchema = z.extend(configurationSchema, { kind: z.optional(z.literal('agent')) });

export async function createConfiguration(site: Site, given: Configuration & { name?: string }) {
  const { name, values, secretBindings } = given;
  requireAdmitted(await admitConfiguration(scopeOf(site), given));
  if (name !== undefined) await requireFreeName(site, 'configuration', name);
  const fields = { namespaceId: site.namespaceId, name, values, secretBindings };
  return site.db.put('configuration', { ...made('cfg'), ...fields, kind: 'agent', generation: 1 });
}

export async function updateConfiguration(site: Site, stored: Stored['configuration'], given: Configuration) {
  const { values, secretBindings = stored.secretBindings } = given;
  requireAdmitted(await admitConfiguration(scopeOf(site), { values, secretBindings }));
  return site.db.put('configuration', { ...stored, values, secretBindings, generation: stored.generation + 1 });
}

export const configurationRoutes = [
  changing({
    at: 'POST ~/configurations',
    action: 'configuration.create',
    summary: 'Create a Configuration.',
    body: z.extend(inlineConfigurationSchema, { name: z.optional(nameSchema) }),
    view: configurationView,
    status: 201,
    handle: (call) => createConfiguration(call, call.body),
  }),
  changing({
    at: 'PATCH ~/configurations/:id',
    action: 'configuration.update',
    summary: 'Replace the values. An Agent gets them at its next deploy.',
    body: z.extend(configurationSchema, { expectedGeneration }),
    view: configurationView,
    async handle(call) {
      const stored = await requireIn(call, 'configuration', call.id);
      requireCurrent('expectedGeneration', call.body.expectedGeneration, stored.generation);
      return updateConfiguration(call, stored, call.body);
    },
  }),
  ...readRoutes('configuration', 'configurations', configurationView),
  deleteRoute('configuration', 'configurations'),
];
