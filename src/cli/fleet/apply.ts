import { type Diagnostic, error } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import type { agentView, appliedView, View } from '../../fleet/views.ts';
import { FleetClient } from './client.ts';
import { readManifest } from './manifest-file.ts';
import { awaitAgent, awaitDeployment, awaitRollout, conclude, type WaitOptions } from './progress.ts';

type Applied = View<typeof appliedView>;

export async function apply(options: WaitOptions & { file: string; dryRun?: boolean }): Promise<number> {
  const { dryRun = false, json, wait } = options;
  const manifest = readManifest(options.file);
  const client = new FleetClient(options);
  const applied = await client.call<Applied>('POST', `/apply?dryRun=${dryRun}`, manifest);
  for (const { kind, name, action, diff } of json ? [] : applied.changes) {
    console.log(visible(`${kind} ${name}: ${dryRun && action !== 'unchanged' ? 'would be ' : ''}${action}`));
    for (const line of dryRun && diff ? diff.trimEnd().split('\n') : []) console.log(`    ${visible(line)}`);
  }
  const faults = wait && !dryRun ? await awaitAll(client, applied, options) : [];
  return conclude({ dryRun, ...applied }, faults, options);
}

async function awaitAll(client: FleetClient, applied: Applied, options: WaitOptions): Promise<Diagnostic[]> {
  const base = `/namespaces/${applied.namespaceId}`;
  const faults: Diagnostic[] = [];
  // They run side by side. One at a time is watched, so that a large manifest does not flood the API.
  for (const { name, agentId, revisionId } of applied.deployments) {
    faults.push(
      ...(await awaitDeployment(client, name, `${base}/agents/${agentId}/deployments/${revisionId}`, options)),
    );
  }
  for (const { kind, name, id, action } of applied.changes) {
    if (kind === 'policy' && action === 'updated') {
      faults.push(...(await awaitRollout(client, `${base}/policies/${id}`, options)));
    } else if (kind === 'agent' && (action === 'updated' || action === 'stopped')) {
      const agent = await awaitAgent(client, `${base}/agents/${id}`, isSettled);
      const failure = agent?.policyFailure;
      if (failure && action === 'updated') faults.push(error('reload_failed', `${name}: ${failure.message}`));
    }
  }
  return faults;
}

const isSettled = ({ desiredRuntimeState, activeRevisionId, isReloading }: View<typeof agentView>) =>
  !activeRevisionId || (desiredRuntimeState === 'running' && !isReloading);
