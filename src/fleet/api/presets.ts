import * as z from 'zod/mini';
import { asObject } from '../../engine/json.ts';
import {
  admitPreset,
  configurationSchema,
  nameSchema,
  presetSchema,
  renderPreset,
  secretSchema,
} from '../admission/index.ts';
import { made, type Stored } from '../store/records.ts';
import { agentView, presetView } from '../views.ts';
import { createAgent, newAgentSchema, showAgent } from './agents.ts';
import { createConfiguration } from './configurations.ts';
import { checked, requireAdmitted } from './failure.ts';
import { changing, deleteRoute, readRoutes, requireFreeName, requireIn, type Site, scopeOf } from './route.ts';
import { createSecret } from './secrets.ts';

export async function savePreset(
  site: Site,
  { name, template }: z.infer<typeof presetSchema>,
  stored?: Stored['preset'],
) {
  requireAdmitted(admitPreset(scopeOf(site), template));
  if (name !== stored?.name) await requireFreeName(site, 'preset', name);
  return site.db.put('preset', { ...(stored ?? made('pre')), namespaceId: site.namespaceId, name, template });
}

const launchSchema = z.strictObject({
  name: z.optional(nameSchema),
  variables: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
});

async function launch(
  site: Site,
  { template }: Stored['preset'],
  { name, variables = {} }: z.infer<typeof launchSchema>,
) {
  const { rendered, ...verdict } = renderPreset(template, variables);
  requireAdmitted(verdict);
  const given = checked(configurationSchema, { values: {}, ...rendered?.configuration });
  const configuration = await createConfiguration(site, given);
  const agent = { ...rendered?.agent, ...(name && { name }), configurationId: configuration.id };
  const { secret, ...auth } = asObject(rendered?.agent?.harnessAuth);
  if (secret === undefined) return createAgent(site, checked(newAgentSchema, agent));
  const key = checked(secretSchema, { name: `key of ${configuration.id}`, value: secret });
  const { ref: source } = await createSecret(site, key.name, key.value);
  return createAgent(site, checked(newAgentSchema, { ...agent, harnessAuth: { ...auth, source } }));
}

export const presetRoutes = [
  changing({
    at: 'POST ~/presets',
    action: 'preset.create',
    summary: 'Create a Preset.',
    body: presetSchema,
    view: presetView,
    status: 201,
    handle: (call) => savePreset(call, call.body),
  }),
  changing({
    at: 'PATCH ~/presets/:id',
    action: 'preset.update',
    summary: 'Change the name or the template.',
    body: z.partial(presetSchema),
    view: presetView,
    async handle(call) {
      const stored = await requireIn(call, 'preset', call.id);
      return savePreset(call, { ...stored, ...call.body }, stored);
    },
  }),
  changing({
    at: 'POST ~/presets/:id/launch',
    action: 'preset.launch',
    summary: 'Create a Configuration and an Agent from a Preset. Starts nothing.',
    body: launchSchema,
    view: agentView,
    status: 201,
    handle: async (call) => showAgent(await launch(call, await requireIn(call, 'preset', call.id), call.body)),
  }),
  ...readRoutes('preset', 'presets', presetView),
  deleteRoute('preset', 'presets'),
];
