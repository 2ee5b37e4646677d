// Waiting for what the reconciler does.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Diagnostic, error, Refusal } from '../../diagnostics/diagnostic.ts';
import { toJson, visible } from '../../diagnostics/render.ts';
import type { agentView, deploymentView, policyView, View } from '../../fleet/views.ts';
import { report } from '../report.ts';
import type { ClientOptions, FleetClient } from './client.ts';

export interface WaitOptions extends ClientOptions {
  readonly wait: boolean;
}

type Agent = View<typeof agentView>;

const POLL_MS = 300;
/** A control plane that comes back within this carries on, and so does the wait. */
const OUTAGE_MS = 60_000;

const LONGEST_ROLLOUT_MS = 15 * 60_000;

/** Reads `path` until `isDone`, which may throw. Gives nothing once it is gone. */
async function poll<Data>(client: FleetClient, path: string, isDone: (data: Data) => boolean) {
  for (let heardAt = Date.now(); ; await sleep(POLL_MS)) {
    try {
      const data = await client.call<Data>('GET', path);
      if (isDone(data)) return data;
      heardAt = Date.now();
    } catch (failure) {
      const code = failure instanceof Refusal ? failure.diagnostics[0]?.code : undefined;
      if (code === 'not_found') return undefined;
      if (code !== 'unreachable' || Date.now() - heardAt > OUTAGE_MS) throw failure;
    }
  }
}

const stillTrying = (why: string) =>
  new Refusal(error('still_trying', `${why} The control plane keeps trying.`, { remedy: 'See `reins fleet get`.' }));

/** Gives up waiting once its Compute has been failing for a while, which it shows at once. */
export function awaitAgent(client: FleetClient, path: string, isDone: (agent: Agent) => boolean) {
  let failingSince: number | undefined;
  return poll<Agent>(client, path, (agent) => {
    if (isDone(agent)) return true;
    const why = agent.runtime.error && `${agent.name}: ${agent.runtime.error.message}`;
    if (why && failingSince === undefined) console.error(visible(why));
    failingSince = why ? (failingSince ?? Date.now()) : undefined;
    if (why && Date.now() - (failingSince ?? 0) > OUTAGE_MS) throw stillTrying(why);
    return false;
  });
}

const DOING = {
  queued: 'is queued',
  preparing: 'is being prepared',
  starting: 'is starting',
  restoring: 'did not become ready; putting back what ran before',
};

/** Shows each step, and gives the fault if it fails. */
export async function awaitDeployment(client: FleetClient, name: string, path: string, { json }: ClientOptions) {
  let shown = '';
  const ended = await poll<View<typeof deploymentView>>(client, path, ({ revision, progress, status }) => {
    const doing = progress === 'done' ? (status === 'succeeded' ? 'is ready' : 'failed') : DOING[progress];
    if (doing !== shown && !json) console.log(visible(`${name}: revision ${revision} ${doing}`));
    shown = doing;
    return progress === 'done';
  });
  if (ended?.status === 'succeeded') return [];
  const { code, message } = ended?.error ?? { code: 'AGENT_DELETED', message: 'The Agent was deleted.' };
  return [error(code.toLowerCase(), [`${name}: ${message}`, ...(ended?.warnings ?? [])].join(' '))];
}

export async function awaitRollout(client: FleetClient, path: string, { json }: ClientOptions) {
  const giveUpAt = Date.now() + LONGEST_ROLLOUT_MS;
  const policy = await poll<View<typeof policyView>>(client, path, ({ name, rollout }) => {
    if (rollout.status === 'running' && Date.now() > giveUpAt)
      throw stillTrying(`${name}: Not every Agent has it yet.`);
    return rollout.status !== 'running';
  });
  if (!policy) return [];
  const { name, version, rollout } = policy;
  if (rollout.error) return [error('rollout_halted', `${name}: version ${version} halted at ${rollout.error.message}`)];
  if (!json) console.log(visible(`${name}: version ${version} is rolled out`));
  return [];
}

/** Ends a verb that changed something, and gives its status. */
export function conclude(result: object, faults: readonly Diagnostic[], options: ClientOptions): number {
  if (!options.json) return report(faults, options);
  console.log(JSON.stringify({ ok: faults.length === 0, ...result, diagnostics: faults.map(toJson) }));
  return faults.length ? 1 : 0;
}
