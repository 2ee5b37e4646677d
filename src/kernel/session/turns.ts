// The turn loop: all that follows from one prompt.
import { startTimer } from '../../process/timer.ts';
import { runCalls } from '../gate/batch.ts';
import { callsIn, messageOf, textOf } from '../text.ts';
import { Breakers } from './breakers.ts';
import { newId, type Session, type Work } from './session.ts';
import { step } from './step.ts';
import type { Status } from './transcript.ts';

/** How long the last answer may take once the time is up. */
const GRACE_MS = 30_000;
const WRAP_UP = 'You can call no more tools. Give your final answer now, and say what is left undone.';

export interface Ending {
  readonly status: Status;
  readonly answer: string;
  /** Why it did not simply finish. */
  readonly note?: string;
}

type Limit = Pick<Ending, 'status'> & { readonly note: string };

const OUT_OF_MONEY: Limit = { status: 'error_max_budget_usd', note: 'The bound max_cost_usd was reached.' };
const OUT_OF_TIME: Limit = { status: 'error_max_wall_clock', note: 'The bound max_wall_clock_s was reached.' };
const OUT_OF_TURNS: Limit = { status: 'error_max_turns', note: 'The bound max_turns was reached.' };

/** Works on a prompt until the model is done, a bound is reached or the signal is aborted. */
export function runPrompt(work: Work, prompt: string): Promise<Ending> {
  return withEnding(work, async () => {
    if (work.session.remainingUsd <= 0) return { ...OUT_OF_MONEY, answer: '' };
    work.session.add({ role: 'user', text: prompt });
    const { maxWallClockS } = work.session.persona.profile;
    const [working, finishing] = [new AbortController(), new AbortController()];
    const timers = maxWallClockS
      ? [
          startTimer(maxWallClockS * 1000, () => working.abort()),
          startTimer(maxWallClockS * 1000 + GRACE_MS, () => finishing.abort()),
        ]
      : [];
    const until = ({ signal }: AbortController) => ({ ...work, signal: AbortSignal.any([work.signal, signal]) });
    try {
      const ending = await takeTurns(until(working), prompt).catch((failure) => {
        if (working.signal.aborted && !work.signal.aborted) return OUT_OF_TIME;
        throw failure;
      });
      return 'answer' in ending ? ending : await wrapUp(until(finishing), prompt, ending);
    } finally {
      timers.forEach(clearTimeout);
    }
  });
}

/** Turns whatever comes of the task into an Ending, and records it. It throws only if the transcript cannot be written. */
export async function withEnding({ session, signal }: Work, task: () => Promise<Ending>): Promise<Ending> {
  const ending = await task().catch(
    (failure): Ending =>
      signal.aborted
        ? { status: 'cancelled', answer: '', note: 'The turn was cancelled.' }
        : { status: 'failed', answer: '', note: messageOf(failure) },
  );
  session.settleCalls();
  session.record({ kind: 'turn_end', status: ending.status, note: ending.note });
  return ending;
}

/** A prompt from the person, with the events that an AW policy sees around one. */
export async function submit(work: Work, prompt: string): Promise<Ending> {
  const { session } = work;
  const turn_id = newId();
  await session.kernel.govern('input.submit', session.id, { turn_id, prompt });
  const ending = await runPrompt(work, prompt);
  await session.kernel.govern('turn.stop', session.id, { turn_id, status: ending.status });
  return ending;
}

async function takeTurns(work: Work, prompt: string): Promise<Ending | Limit> {
  const { session, signal } = work;
  const breakers = new Breakers(session.kernel.agent.settings.doomLoop);
  for (let turns = 1; ; turns++) {
    const tools = await session.tools('model', signal);
    const message = await step(work, prompt, tools);
    const calls = callsIn(message);
    if (calls.length === 0) return { status: 'completed', answer: textOf(message.parts) };

    const results = await runCalls(work, calls, tools, (result) => session.add(result));
    signal.throwIfAborted();
    const last = results.find(({ terminates }) => terminates);
    if (last) return { status: 'completed', answer: last.text };
    for (const { call, denied } of results) breakers.note(call, denied);
    const limit = limitReached(session, turns, breakers);
    if (limit) return limit;
  }
}

function limitReached(session: Session, turns: number, { tripped }: Breakers): Limit | undefined {
  if (session.remainingUsd <= 0) return OUT_OF_MONEY;
  if (turns === session.persona.profile.maxTurns) return OUT_OF_TURNS;
  return tripped ? { status: 'completed', note: tripped } : undefined;
}

/** A limit is not a failure: the model gets one more turn, without tools. */
async function wrapUp(work: Work, prompt: string, limit: Limit): Promise<Ending> {
  const { session } = work;
  session.settleCalls();
  session.add({ role: 'user', text: `${limit.note} ${WRAP_UP}` });
  try {
    return { ...limit, answer: textOf((await step(work, prompt, [])).parts) };
  } catch (failure) {
    session.kernel.services.log('warn', `There is no final answer. ${messageOf(failure)}`);
    return { ...limit, answer: '' };
  }
}
