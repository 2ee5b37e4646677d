// How one container stands: the Engine knows whether it has ended, and its keeper whether it serves.
import { REFUSED_STATUS, refusalIn } from '../../runtime/keeper-exit.ts';
import type { Failure } from '../../views.ts';
import type { Observed } from '../driver.ts';
import { type Container, type Containers, type Inspected, isUp } from './containers.ts';
import type { Prober } from './prober.ts';

const OUT_OF_MEMORY: Failure = { code: 'RUNTIME_START_FAILED', message: 'It ran out of memory. See docker.limits.' };

/** Why it ended, if more is known than that it did. */
export async function failureOf(
  containers: Containers,
  id: string,
  { State }: Inspected,
): Promise<Failure | undefined> {
  if (State.OOMKilled) return OUT_OF_MEMORY;
  return State.ExitCode === REFUSED_STATUS ? refusalIn(State.ExitCode, await containers.lastLines(id)) : undefined;
}

/** `isSettled` if an event will tell of its next change. */
export async function standingOf(
  prober: Prober,
  containers: Containers,
  { id, role, revision: revisionId, port }: Container,
): Promise<Observed & { isSettled: boolean }> {
  const inspected = await containers.inspect(id);
  if (!inspected || !isUp(inspected.State.Status)) return { state: 'stopped', isSettled: true };
  const { State, RestartCount: restarts } = inspected;
  const known = { revisionId, restarts, endpoint: role === 'gateway' ? `http://127.0.0.1:${port}` : undefined };
  if (State.Status !== 'running') {
    return { ...known, state: 'failing', failure: await failureOf(containers, id, inspected), isSettled: true };
  }
  const { state, policyDigest } = await prober.probe(id);
  const isSettled = state === 'ready' && State.Health?.Status !== 'unhealthy';
  return { ...known, policyDigest, state: state === 'ready' ? state : restarts ? 'failing' : 'starting', isSettled };
}
