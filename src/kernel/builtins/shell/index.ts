import { findProgram } from '../../../process/find-program.ts';
import { startTimer } from '../../../process/timer.ts';
import type { Configure, ToolOutput } from '../../protocol.ts';
import { Queues } from '../../queues.ts';
import { count, text, toolset } from '../toolset.ts';
import { Starter } from './starter.ts';

/** Of the output's start and of its end. More than the kernel passes on, so that it makes the only cut that is seen. */
const KEPT = 256 * 1024;

interface Input {
  readonly command: string;
  readonly timeout_ms?: number;
}

export const configure: Configure<{ max_timeout_ms: number }> = async ({ config, directory, env }) => {
  const bash = findProgram('bash', env, directory);
  if (!bash) throw new Error('There is no bash on PATH.');
  if (config.max_timeout_ms < 1) throw new Error('max_timeout_ms must be at least 1.');
  const turns = new Queues();
  const start = () => Starter.start(bash, directory, env);
  let starter = await start();
  async function ready(): Promise<Starter> {
    if (starter.usable) return starter;
    starter.close();
    starter = await start();
    return starter;
  }

  const tools = toolset({
    name: 'bash',
    description:
      'Runs a command in a new bash, in the working directory, with no input. Gives its output and its errors. ' +
      'Whatever it leaves running is ended when it exits.',
    kind: 'resource',
    risk: 'high',
    timeout_ms: 0,
    required: { command: text('The command.') },
    optional: { timeout_ms: count(`For a slow command: how long it may take, up to ${config.max_timeout_ms}.`) },
    preview: ({ command }: Input) => command,
    run({ command, timeout_ms }: Input, { signal, default_timeout_ms }) {
      const limitMs = Math.min(timeout_ms ?? default_timeout_ms, config.max_timeout_ms);
      if (command.includes('\0')) throw new Error('A command cannot hold a NUL character.');
      // A cancelled call is given up at once, and its command may take a moment to end.
      return turns.run('', async () => runCommand(await ready(), command, limitMs, signal));
    },
  });
  return { ...tools, close: () => starter.close() };
};

async function runCommand(
  starter: Starter,
  command: string,
  limitMs: number,
  signal: AbortSignal,
): Promise<ToolOutput> {
  signal.throwIfAborted();
  let [head, tail, cut, late] = ['', '', false, false];
  const run = await starter.run(command, (piece) => {
    if (head.length < KEPT) head += piece;
    else tail += piece;
    if (tail.length > 2 * KEPT) [tail, cut] = [tail.slice(-KEPT), true];
  });
  const timer = startTimer(limitMs, () => {
    late = true;
    run.kill();
  });
  if (signal.aborted) run.kill();
  signal.addEventListener('abort', run.kill);
  const status = await run.status;
  clearTimeout(timer);
  signal.removeEventListener('abort', run.kill);

  const output = cut ? `${head}\n[Output is left out here]\n${tail}` : head + tail;
  const exit = status === undefined ? 'The shell was ended.' : status === 0 ? '' : `Exit status ${status}.`;
  const fault = late ? `Stopped after ${limitMs} ms. Give timeout_ms if it needs longer.` : exit;
  return { text: [output, fault].filter(Boolean).join('\n'), is_error: fault !== '' };
}
