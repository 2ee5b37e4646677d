// V8 keeps the heap that a burst of work has grown, often for good. A flag that bounds it would cost each start of the
// daemon Node's own code cache.

const QUIET_MS = 1000;
/** Less is not worth the pause, of some 20 ms. */
const LEAST_GROWTH_BYTES = 4 * 1024 * 1024;

let trimmedTo = 0;

/** Gives unused memory back to the system, if the daemon is quiet and has grown since the last time. */
export async function trimMemory(lastUsedAt: number): Promise<void> {
  trimmedTo = Math.min(trimmedTo, process.memoryUsage.rss());
  if (Date.now() - lastUsedAt < QUIET_MS || process.memoryUsage.rss() < trimmedTo + LEAST_GROWTH_BYTES) return;
  if (!process.features.inspector) return;
  // Node has no other call that shrinks the heap. This session is within the process, and opens no port.
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage').finally(() => session.disconnect());
  trimmedTo = process.memoryUsage.rss();
}
