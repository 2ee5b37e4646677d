import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import type { Compute } from '../compute.ts';
import { findEngine } from './address.ts';
import { Client } from './client.ts';
import { DockerDriver } from './driver.ts';
import { type DockerSettings, settingsSchema } from './settings.ts';

interface Info {
  readonly ID: string;
  readonly MemoryLimit?: boolean;
  readonly PidsLimit?: boolean;
}

export const docker: Compute<DockerSettings> = {
  settings: settingsSchema,
  harnesses: { openclaw: ['embedded'], codex: ['dedicated'] },
  async open({ own: settings, env, folder, report }) {
    const client = new Client(findEngine(settings, env, folder));
    const info = await client.call<Info>('GET /info').catch(({ message }: Error) => {
      const remedy = "It is looked for by docker.host, then DOCKER_HOST, then Docker's current context.";
      throw new Refusal(error('docker_unreachable', message, { remedy }));
    });
    refuseDiscardedLimits(settings, info);
    const passed = (settings.passEnvironment ?? []).flatMap((name) => (env[name] ? [[name, env[name]]] : []));
    return new DockerDriver({ site: `docker ${info.ID}`, client, settings, env: Object.fromEntries(passed), report });
  },
};

/** An Engine that lacks a cgroup controller makes the container all the same, without that limit. */
function refuseDiscardedLimits({ limits = {} }: DockerSettings, { MemoryLimit, PidsLimit }: Info): void {
  const discarded = [limits.memoryMiB && !MemoryLimit && 'memoryMiB', limits.processes && !PidsLimit && 'processes'];
  const remedy = 'Remove it, or give the Engine that cgroup controller.';
  const faults = discarded.flatMap((name) =>
    name ? error('docker_limits', 'This Engine would ignore it.', { path: ['docker', 'limits', name], remedy }) : [],
  );
  if (faults.length) throw new Refusal(...faults);
}
