import { useState } from 'preact/hooks';
import { DAY_MS, MINUTE_MS } from '../../../engine/time.ts';
import type { Replies } from '../../app.ts';
import { OUTCOMES, type Outcome } from '../../vocabulary.ts';
import { capital, day, dayAndMinute, minute, whole } from '../format.ts';

type Props = Replies['activity']['chart'] & { readonly chosen?: string; link(outcome?: Outcome): string };

/** The others have a total only when there are some. */
const ALWAYS_SHOWN: readonly Outcome[] = ['allowed', 'blocked', 'redacted', 'failed'];

const sum = (counts: readonly number[]) => counts.reduce((total, count) => total + count, 0);

/** The next round number whose half is whole. */
function ceilingOf(most: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  return Math.max(1, Math.ceil(most / unit)) * unit;
}

/** The totals are also the legend. They show one bar's counts while the pointer is on it. */
export function Chart({ start, step, buckets, chosen, link }: Props) {
  const [pointed, point] = useState<number>();
  const totals = OUTCOMES.map((_, at) => sum(buckets.map((counts) => counts[at] ?? 0)));
  const counts = buckets[pointed ?? -1] ?? totals;
  const top = ceilingOf(Math.max(...buckets.map(sum)));
  const timeOf = (at: number) => start + at * step;
  // Either is a round time for any length of bucket.
  const tickEvery = buckets.length > 24 ? 12 : 6;
  const isTick = (at: number) =>
    at < 0.9 * buckets.length &&
    Math.round((timeOf(at) - new Date(start).getTimezoneOffset() * MINUTE_MS) / step) % tickEvery === 0;
  const label = step * buckets.length > 2 * DAY_MS ? day : minute;
  const said = `Calls over time, from ${dayAndMinute(start)}: ${OUTCOMES.map((name, at) => `${totals[at]} ${name}`).join(', ')}`;

  return (
    <section class="card chart" aria-label="Verdicts">
      <div class="totals">
        {OUTCOMES.map(
          (outcome, at) =>
            (ALWAYS_SHOWN.includes(outcome) || totals[at] !== 0) && (
              <a
                key={outcome}
                class={outcome}
                href={link(chosen === outcome ? undefined : outcome)}
                aria-current={chosen === outcome}
              >
                <span>{capital(outcome)}</span> <strong>{whole(counts[at] ?? 0)}</strong>
              </a>
            ),
        )}
      </div>
      <div class="plot" role="img" aria-label={said}>
        <div class="scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{whole(value)}</span>
          ))}
        </div>
        <div class="bars" onPointerLeave={() => point(undefined)}>
          {buckets.map((bucket, at) => (
            <div key={timeOf(at)} onPointerEnter={() => point(at)}>
              {OUTCOMES.map((outcome, which) => {
                const count = bucket[which] ?? 0;
                return count > 0 && <i key={outcome} class={outcome} style={{ height: `${(100 * count) / top}%` }} />;
              })}
            </div>
          ))}
        </div>
        <div class="ticks">
          {pointed === undefined ? (
            buckets.map((_, at) => <span key={at}>{isTick(at) && label(timeOf(at))}</span>)
          ) : (
            <strong>
              {dayAndMinute(timeOf(pointed))} to {dayAndMinute(timeOf(pointed + 1))}
            </strong>
          )}
        </div>
      </div>
    </section>
  );
}
