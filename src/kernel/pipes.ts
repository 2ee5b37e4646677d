import { type StandardPipes, takePipes } from '../process/pipes.ts';

/** `takePipes`, for a process that may have nothing else to keep it alive while it waits. */
export async function awaitPipes(): Promise<StandardPipes | undefined> {
  const alive = setInterval(() => {}, 60_000);
  return takePipes().finally(() => clearInterval(alive));
}
