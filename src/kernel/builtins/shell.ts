import { findProgram } from '../../process/find-program.ts';
import { killGroup } from '../../process/groups.ts';
import { closePipes } from '../../process/pipes.ts';
import { type Command, startInGroup } from '../../process/start.ts';
import { startTimer } from '../../process/timer.ts';
import { awaitPipes } from '../pipes.ts';
import type { Configure, ToolOutput } from '../protocol.ts';
import { count, text, toolset } from './toolset.ts';

/** Of the output's start and of its end. More than the kernel passes on, so that it makes the only cut that is seen. */
const KEPT = 256 * 1024;
/** A process that has left the group may hold the output open. */
const LAST_OUTPUT_MS = 200;

interface Input {
  readonly command: string;
  readonly timeout_ms?: number;
}

export const configure: Configure<{ max_timeout_ms: number }> = ({ config, directory, env }) => {
  const bash = findProgram('bash', env, directory);
  if (!bash) throw new Error('There is no bash on PATH.');
  if (config.max_timeout_ms < 1) throw new Error('max_timeout_ms must be at least 1.');
  return toolset({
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
      return runCommand({ argv: [bash, '--norc', '-c', '--', command], cwd: directory, env }, limitMs, signal);
    },
  });
};

async function runCommand(command: Command, limitMs: number, signal: AbortSignal): Promise<ToolOutput> {
  const pipes = await awaitPipes();
  if (signal.aborted) closePipes(pipes);
  signal.throwIfAborted();
  const { child, streams: [stdin, ...outputs] = [] } = startInGroup(command, pipes);
  stdin?.destroy();

  let [head, tail, cut, late] = ['', '', false, false];
  const ended = outputs.map((stream) => {
    stream.setEncoding('utf8').on('data', (piece: string) => {
      if (head.length < KEPT) head += piece;
      else tail += piece;
      if (tail.length > 2 * KEPT) [tail, cut] = [tail.slice(-KEPT), true];
    });
    return new Promise((done) => stream.on('end', done).on('error', done));
  });
  const kill = () => child.pid !== undefined && killGroup(child.pid);
  let timer = startTimer(limitMs, () => {
    late = true;
    kill();
  });
  signal.addEventListener('abort', kill);
  try {
    const fault = await new Promise<string | undefined>((resolve, reject) => {
      child.on('error', reject).on('exit', (status, by) => {
        if (late) resolve(`Stopped after ${limitMs} ms. Give timeout_ms if it needs longer.`);
        else resolve(by ? `Ended by ${by}.` : status ? `Exit status ${status}.` : undefined);
      });
    });
    kill();
    clearTimeout(timer);
    await Promise.race([Promise.all(ended), new Promise((done) => (timer = setTimeout(done, LAST_OUTPUT_MS)))]);
    const output = cut ? `${head}\n[Output is left out here]\n${tail}` : head + tail;
    return { text: [output, fault].filter(Boolean).join('\n') || '[No output]', is_error: fault !== undefined };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', kill);
    for (const stream of outputs) stream.destroy();
  }
}
