import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import type { Compute } from '../compute.ts';
import { findEngine } from './address.ts';
import { Client } from './client.ts';
import { DockerDriver } from './driver.ts';
import { type DockerSettings, settingsSchema } from './settings.ts';

export const docker: Compute<DockerSettings> = {
  settings: settingsSchema,
  harnesses: { openclaw: ['embedded'], codex: ['dedicated'] },
  async open({ own: settings, env, folder, report }) {
    const client = new Client(findEngine(settings, env, folder));
    const { ID } = await client.call<{ ID: string }>('GET /info').catch(({ message }: Error) => {
      const remedy = "It is looked for by docker.host, then DOCKER_HOST, then Docker's current context.";
      throw new Refusal(error('docker_unreachable', message, { remedy }));
    });
    const passed = (settings.passEnvironment ?? []).flatMap((name) => (env[name] ? [[name, env[name]]] : []));
    return new DockerDriver({ site: `docker ${ID}`, client, settings, env: Object.fromEntries(passed), report });
  },
};
