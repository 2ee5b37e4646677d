// The entry of a worker thread, which runs built-ins on large calls, one at a time.
import { parentPort } from 'node:worker_threads';
import type { BoundBuiltin } from '../builtin.ts';
import { BUILTINS } from '../builtins.ts';
import type { Job } from './pool.ts';

const MOST_BINDINGS = 32;
const bindings = new Map<number, BoundBuiltin>();

// A throw ends the thread, and the pool reports it.
parentPort?.on('message', ({ binding, name, config, scene, operation, call }: Job) => {
  if (bindings.size > MOST_BINDINGS) bindings.clear();
  const bound = bindings.get(binding) ?? BUILTINS.get(name)?.bind(config, scene);
  if (!bound) throw new RangeError('There is no such built-in.');
  bindings.set(binding, bound);
  parentPort?.postMessage(bound.run(operation, call));
});
