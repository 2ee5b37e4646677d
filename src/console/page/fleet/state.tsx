import { livePolicyOf } from '../../../fleet/rest.ts';
import type { agentView, View } from '../../../fleet/views.ts';
import { capital, visible } from '../format.ts';
import { Badge, type Tone } from '../parts.tsx';

export type Agent = View<typeof agentView>;

const TONES: Record<string, Tone> = {
  ready: 'good',
  failing: 'bad',
  stopped: 'plain',
  deleting: 'warn',
  unknown: 'warn',
};

export function stateOf({ status, pendingRevisionId, desiredRuntimeState, runtime }: Agent): string {
  if (status === 'deleting') return status;
  if (pendingRevisionId) return 'deploying';
  return desiredRuntimeState === 'stopped' && runtime.state !== 'stopped' ? 'stopping' : runtime.state;
}

export function StateBadge({ agent }: { agent: Agent }) {
  const state = stateOf(agent);
  return <Badge tone={TONES[state] ?? 'info'}>{capital(state)}</Badge>;
}

export function LivePolicy({ agent }: { agent: Agent }) {
  return (
    <>
      {visible(livePolicyOf(agent) ?? '–')} {agent.isReloading && <Badge tone="info">Reloading</Badge>}
      {agent.policyFailure && <Badge tone="bad">Reload failed</Badge>}
    </>
  );
}
