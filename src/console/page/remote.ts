import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { RequestFailure } from './api.ts';

export interface Remote<Data> {
  /** The last that came, which may be for earlier inputs while `isStale`. */
  readonly data?: Data;
  readonly failure?: Error;
  readonly isStale: boolean;
  reload(): void;
}

interface Timing {
  /** How long after one answer it asks again. By default it does not. */
  readonly everyMs?: number;
  /** How long the inputs must rest before it asks. */
  readonly afterMs?: number;
}

/** The server spends at most a fifth of its time on one open page. */
const REST_PER_WORK = 4;
const LONGEST_REST_MS = 30_000;
/** A control plane audits each refusal. */
const AFTER_REFUSAL_MS = 15_000;

/** Loads again whenever `inputs` differ as JSON. A hidden tab asks for nothing more until it is shown. */
export function useRemote<Data>(load: () => Promise<Data>, inputs: unknown, timing: Timing = {}): Remote<Data> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key?: string; data?: Data; failure?: Error }>({});
  const [round, setRound] = useState(0);
  const latest = useRef(timing);
  latest.current = timing;

  useLayoutEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    let timer = 0;
    async function ask() {
      const startedAt = performance.now();
      let wasRefused = false;
      try {
        const data = await load();
        if (!signal.aborted) setState({ key, data });
      } catch (thrown) {
        const failure = thrown as Error;
        wasRefused = failure instanceof RequestFailure && failure.status !== 0;
        if (!signal.aborted) setState((last) => ({ key, failure, data: last.key === key ? last.data : undefined }));
      }
      const { everyMs } = latest.current;
      if (signal.aborted || everyMs === undefined) return;
      const rest = Math.min(LONGEST_REST_MS, REST_PER_WORK * (performance.now() - startedAt));
      timer = window.setTimeout(askWhenShown, Math.max(everyMs, rest, wasRefused ? AFTER_REFUSAL_MS : 0));
    }
    function askWhenShown() {
      if (document.hidden) document.addEventListener('visibilitychange', askWhenShown, { once: true, signal });
      else if (latest.current.everyMs !== undefined) ask();
    }
    if (timing.afterMs) timer = window.setTimeout(ask, timing.afterMs);
    else ask();
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [key, round, timing.everyMs === undefined]);

  return { ...state, isStale: state.key !== key, reload: () => setRound((last) => last + 1) };
}
