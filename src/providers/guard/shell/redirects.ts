import type { Redirection } from 'unbash';
import { SOME } from '../facts/text.ts';
import type { Shell } from './shell.ts';
import { forgetUnshownReads, startOf } from './unshown.ts';
import type { Expander } from './words.ts';

/** Runs `body` with the input that the redirections give it, and returns the output that they leave. */
export function withRedirects(
  redirects: readonly Redirection[],
  shell: Shell,
  stdin: string | undefined,
  words: Expander,
  body: (stdin: string | undefined) => string,
): string {
  const { commands, files } = shell.recorder.facts;
  const start = startOf(shell);
  const outputs: { path: string; append: boolean; stdout: boolean }[] = [];
  let input = stdin;
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') input = words.hereDocument(redirect);
    else if (!redirect.target) continue;
    else if (redirect.type === 'HereString') input = `${words.values(redirect.target).join('\n')}\n`;
    else {
      const { operator, descriptor } = redirect;
      for (const path of words.fields(redirect.target)) {
        const stdout = descriptor?.type !== 'FileDescriptor' || descriptor.value === 1;
        if (operator.endsWith('&') && /^(?:\d+|-)$/.test(path)) {
          if (operator === '>&' && stdout && path === '2') outputs.push({ path: '/dev/stderr', append: true, stdout });
        } else if (operator[0] === '<') {
          shell.touch('read', path);
          input = shell.contentOf(path, stdin);
        } else outputs.push({ path, append: operator.endsWith('>>'), stdout });
      }
    }
  }
  // The files are opened before the command can change the folder.
  const opener = outputs.length > 0 ? shell.fork() : shell;
  const output = body(input);
  const discarded = outputs.some(({ path, stdout }) => stdout && path === '/dev/null');
  forgetUnshownReads(shell, start, discarded ? SOME : output);
  if (outputs.length === 0) return output;
  const counterpart = files[start.files]?.access === 'read' ? files[start.files]?.path : undefined;
  opener.command = commands[start.commands] ?? shell.command;
  for (const { path, append, stdout } of outputs) {
    if (path === '/dev/null') continue;
    shell.recorder.spend(output.length);
    opener.touch(append ? 'append' : 'write', path, { counterpart });
    if (stdout) opener.remember(path, output, append);
  }
  return outputs.some(({ stdout }) => stdout) ? '' : output;
}
