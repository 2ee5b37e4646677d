import { dump } from 'js-yaml';
import * as z from 'zod/mini';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { openInstallation } from '../../fleet/admission/index.ts';
import { rehearse } from '../../fleet/compute/kubernetes/rehearse.ts';
import { renderAgents, SECRET_KEY } from '../../fleet/compute/kubernetes/render.ts';
import { clusterOf, kubernetesSettings } from '../../fleet/compute/kubernetes/settings.ts';
import { readInstallation } from './installation.ts';
import { readManifest } from './manifest-file.ts';

export async function render(options: { file: string; installation: string; json?: boolean }): Promise<number> {
  const { installation, own } = readInstallation(options.installation);
  if (installation.compute !== 'kubernetes') {
    const where = { file: options.installation, path: ['compute'] };
    throw new Refusal(error('cannot_render', 'It must be kubernetes, the one Compute with objects to print.', where));
  }
  const manifest = readManifest(options.file, (secret) => secret);
  const agents = await rehearse(manifest, openInstallation(installation));
  const cluster = clusterOf(z.parse(kubernetesSettings, own), installation);
  const { objects, secrets } = renderAgents(manifest.namespace, agents, cluster);
  if (options.json) {
    console.log(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, 2));
    return 0;
  }
  console.log(
    `# These need the namespace ${cluster.namespace}, and in it these Secrets, each with the key ${SECRET_KEY}:`,
  );
  for (const [name, meaning] of secrets) console.log(visible(`#   ${name}: ${meaning}`));
  for (const object of objects)
    console.log(`---\n${dump(JSON.parse(JSON.stringify(object)), { lineWidth: -1 })}`.replace(/\n$/, ''));
  return 0;
}
