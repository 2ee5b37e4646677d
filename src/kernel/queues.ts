/** Runs at most so many tasks of one key at a time, in the order that they came. */
export class Queues {
  readonly #lines = new Map<string, { running: number; readonly waiting: (() => void)[] }>();

  async run<Value>(key: string, task: () => Promise<Value>, most = 1): Promise<Value> {
    const line = this.#lines.get(key) ?? { running: 0, waiting: [] };
    this.#lines.set(key, line);
    if (line.running < most) line.running++;
    else await new Promise<void>((start) => line.waiting.push(start));
    try {
      return await task();
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.#lines.delete(key);
    }
  }
}
