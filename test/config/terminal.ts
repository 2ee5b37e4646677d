import { spawn } from 'node:child_process';
import { PLAIN_PATH, type RunOptions } from '../support/command.ts';

/** Runs a command on a real pseudo-terminal, and types `answer()` once a `[y/N]` prompt shows. */
export function onTerminal(
  argv: readonly string[],
  { cwd, env }: RunOptions,
  answer?: () => string,
): Promise<{ status: number | null; output: string }> {
  const command = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  const args = process.platform === 'darwin' ? ['-q', '/dev/null', ...argv] : ['-qec', command, '/dev/null'];
  const child = spawn('script', args, { cwd, env: { PATH: PLAIN_PATH, ...env } });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (answer && output.endsWith('[y/N] ')) child.stdin.write(answer());
  });
  return new Promise((resolve, reject) =>
    child.on('error', reject).on('close', (status) => resolve({ status, output })),
  );
}
