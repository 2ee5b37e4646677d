import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import type { Door } from './door.ts';
import { placeOf } from './place.ts';
import type { planOf } from './policy-source.ts';

/** Throws a Refusal if the policy changes something that was fixed when the door's agent started. */
export function checkReloadable({ place, launch }: Door, loaded: ReturnType<typeof planOf>, env: Environment): void {
  const needsRestart = (message: string, ...path: string[]) =>
    new Refusal(
      loaded.locate(error('needs_restart', message, { path: ['spec', ...path], remedy: 'Start the agent again.' })),
    );
  const wanted = placeOf(loaded.plan.daemon, env);
  if (wanted.stateDir !== place.stateDir || (wanted.endpointIsExplicit && wanted.endpoint !== place.endpoint)) {
    throw needsRestart('A running agent cannot move to another daemon.', 'daemon');
  }
  if (launch?.observesModel === false && loaded.plan.events.has('model.before_request')) {
    throw needsRestart('The agent was started without a hook for this event.', 'events', 'model.before_request');
  }
}
