/** What a verb's module exports: it takes the verb's arguments and options, and gives the exit status. */
type Verb<Args extends unknown[]> = (...args: Args) => number | Promise<number>;

/** A verb's action, which loads the verb's code only when it runs. */
export function lazily<Args extends unknown[]>(load: () => Promise<Verb<Args>>): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load())(...args);
  };
}
