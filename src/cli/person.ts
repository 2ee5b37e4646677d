import { createInterface } from 'node:readline';
import { error, Refusal } from '../diagnostics/diagnostic.ts';

/** Agents' shell tools have no terminal unless they ask for one, and then the guard stops the command. */
export function requirePerson(verb: string): void {
  if (process.stdin.isTTY) return;
  throw new Refusal(
    error('person_only', `Only a person may run \`reins ${verb}\`.`, { remedy: 'Run it in a terminal of your own.' }),
  );
}

/** Asks on stderr. The terminal keeps its own line editing and signals, as an agent may inherit it. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const reader = createInterface({ input: process.stdin, terminal: false });
  const { value: answer = '' } = await reader[Symbol.asyncIterator]().next();
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}
