// How a decision is shown, whether it was made or only tried.
import type { StepRecord } from '../../engine/decision.ts';
import type { Explanation } from '../explain.ts';
import type { Outcome } from '../vocabulary.ts';
import { capital, duration, visible } from './format.ts';
import { Badge, Facts, Prose, type Tone } from './parts.tsx';

export const TONES: Record<Outcome, Tone> = {
  allowed: 'good',
  blocked: 'bad',
  rewritten: 'info',
  redacted: 'info',
  withheld: 'bad',
  paused: 'plain',
  failed: 'warn',
};

export function OutcomeBadge({ of }: { of: Outcome }) {
  return <Badge tone={TONES[of]}>{capital(of)}</Badge>;
}

export function explanationOf(rule: string | null | undefined, rules: Record<string, Explanation> = {}) {
  return rule && Object.hasOwn(rules, rule) ? rules[rule] : undefined;
}

export function Explained({ what, why, instead }: Explanation) {
  const said = (text?: string) => text && <Prose text={text} />;
  return <Facts entries={{ [instead ? 'Stops' : 'Means']: said(what), Why: said(why), Instead: said(instead) }} />;
}

export function resultOf({ status, failure, effects = [] }: StepRecord): string {
  if (status !== 'ok') return [status, failure].filter(Boolean).join(': ');
  const named = effects.map(({ type, code, granted }) =>
    [type, code, granted && '(granted)'].filter(Boolean).join(' '),
  );
  return [...new Set(named)].join(', ') || 'no objection';
}

/** Each step's bar starts where the one before it ended. */
export function Steps({ steps }: { steps: readonly StepRecord[] }) {
  const sum = (some: readonly StepRecord[]) => some.reduce((total, { micros }) => total + micros, 0);
  const share = (micros: number) => `${(100 * micros) / (sum(steps) || 1)}%`;
  if (steps.length === 0) return <p class="muted">No step of the policy ran.</p>;
  return (
    <ol class="steps">
      {steps.map((step, at) => (
        <li key={at} class={step.status}>
          <span>
            <strong>{visible(step.id)}</strong>{' '}
            {step.provider !== step.id && <span class="muted">by {visible(step.provider)}</span>}
          </span>
          <span class="number">{step.status !== 'skipped' && duration(step.micros)}</span>
          <span class="track">
            {step.status !== 'skipped' && (
              <i style={{ marginLeft: share(sum(steps.slice(0, at))), width: share(step.micros) }} />
            )}
          </span>
          <span class="result">{visible(resultOf(step))}</span>
        </li>
      ))}
    </ol>
  );
}
