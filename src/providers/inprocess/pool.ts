import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Call, Scene } from '../../engine/call.ts';
import type { ProviderConfig } from '../../engine/plan.ts';
import type { Effect } from '../../engine/provider.ts';
import { packageFile } from '../../process/installation.ts';
import { startTimer } from '../../process/timer.ts';
import { deadlineExceeded } from '../failures.ts';

export interface Job {
  /** Names the pair of config and scene, which a worker compiles once. */
  readonly binding: number;
  readonly name: string;
  readonly config: ProviderConfig;
  readonly scene: Scene;
  readonly operation: string;
  readonly call: Call;
}

const MOST_WORKERS = 4;
/** A worker that needs more is ended, and its step fails. The daemon goes on. */
const MOST_HEAP_MB = 512;
const IDLE_MS = 30_000;

/** Each with the timer that ends it. An idle worker does not keep the process alive. */
const idle = new Map<Worker, NodeJS.Timeout>();
/** Jobs that wait for one of the `MOST_WORKERS` turns, oldest first. */
const waiting = new Set<() => void>();
let turnsTaken = 0;

/** Runs a job on a thread that is ended if it has not answered in `limitMs`, waiting time included. */
export async function runInWorker(job: Job, limitMs: number): Promise<readonly Effect[]> {
  const deadline = new AbortController();
  const timer = startTimer(limitMs, () => deadline.abort());
  try {
    await takeTurn(deadline.signal);
    return await ask(job, deadline.signal).finally(passTurn);
  } catch (thrown) {
    throw deadline.signal.aborted ? deadlineExceeded(limitMs) : thrown;
  } finally {
    clearTimeout(timer);
  }
}

async function takeTurn(signal: AbortSignal): Promise<void> {
  if (turnsTaken < MOST_WORKERS) {
    turnsTaken++;
    return;
  }
  await new Promise<void>((resolve, reject) => {
    waiting.add(resolve);
    signal.addEventListener('abort', () => {
      waiting.delete(resolve);
      reject(signal.reason);
    });
  });
}

function passTurn(): void {
  const [next] = waiting;
  if (next) {
    waiting.delete(next);
    next();
  } else {
    turnsTaken--;
  }
}

async function ask(job: Job, signal: AbortSignal): Promise<readonly Effect[]> {
  const [worker = startWorker()] = idle.keys();
  leaveIdle(worker);
  try {
    worker.postMessage(job);
    const [effects] = await once(worker, 'message', { signal });
    worker.unref();
    idle.set(worker, setTimeout(() => end(worker), IDLE_MS).unref());
    return effects;
  } catch (thrown) {
    end(worker);
    throw thrown;
  }
}

function startWorker(): Worker {
  const worker = new Worker(packageFile('dist/lib/worker.js'), {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB },
  });
  return worker.on('error', () => leaveIdle(worker));
}

function leaveIdle(worker: Worker): void {
  clearTimeout(idle.get(worker));
  idle.delete(worker);
}

function end(worker: Worker): void {
  leaveIdle(worker);
  void worker.terminate();
}
