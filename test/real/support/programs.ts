import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { fileURLToPath } from 'node:url';

/** A file of the pinned programs. It throws if that is missing, or if the program could reach a network. */
export function pinned(path: string): string {
  const file = fileURLToPath(new URL(`../programs/${path}`, import.meta.url));
  if (!existsSync(file)) throw new Error(`${path} is not installed. Use \`npm run test:real\` or \`npm run bench\`.`);
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
    throw new Error('Real agents run only under test/real/isolated.sh.');
  }
  return file;
}

/** The newer Node that some agents need. */
export const node24 = () => pinned('node24/bin/node');

export const claudeProgram = () => pinned(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);

/** Lets an agent on that Node skip compiling its bundle again at each start. */
export const SHARED_COMPILE_CACHE = {
  NODE_COMPILE_CACHE: fileURLToPath(new URL('../../../node_modules/.cache/agents', import.meta.url)),
};
