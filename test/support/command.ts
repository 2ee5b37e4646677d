import { type ChildProcess, spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { ENTRY_FILE } from '../../src/process/installation.ts';
import { quoteForShell } from '../../src/process/quote.ts';

export interface RunOptions {
  readonly cwd: string;
  /** The whole environment, but for PATH, which has a default. */
  readonly env?: Record<string, string>;
  readonly input?: string | Uint8Array;
}

export interface Finished {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stdout: string;
  readonly stderr: string;
}

export const PLAIN_PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

export function start(argv: readonly string[], options: RunOptions): { child: ChildProcess; done: Promise<Finished> } {
  const [program = '', ...args] = argv;
  const child = spawn(program, args, { cwd: options.cwd, env: { PATH: PLAIN_PATH, ...options.env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(options.input);
  const done = new Promise<Finished>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => resolve({ status, signal, ...output }));
  });
  return { child, done };
}

export function run(argv: readonly string[], options: RunOptions): Promise<Finished> {
  return start(argv, options).done;
}

export const REINS = [process.execPath, ENTRY_FILE] as const;

/** Runs the built command line. HOME is `cwd` unless `env` sets it. */
export function reins(args: readonly string[], options: RunOptions): Promise<Finished> {
  return run([...REINS, ...args], { ...options, env: { HOME: options.cwd, ...options.env } });
}

/** With a terminal as its input, on which `input` is typed. */
export function runAtTerminal(argv: readonly string[], options: RunOptions): Promise<Finished> {
  const command = argv.map(quoteForShell).join(' ');
  const script =
    process.platform === 'darwin' ? ['-q', '/dev/null', 'sh', '-c', command] : ['-qec', command, '/dev/null'];
  return run(['script', ...script], options);
}

export const reinsAtTerminal = (args: readonly string[], options: RunOptions) =>
  runAtTerminal([...REINS, ...args], options);
