import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rehearsal } from '../../src/hosts/codex/rehearsal.ts';
import { PROMPT } from '../support/agent.ts';
import { REINS } from '../support/command.ts';
import { busyWorkspace } from '../support/contract.ts';
import { isAlive } from '../support/processes.ts';
import { codexAgent } from './support/codex.ts';
import { setStage, submit } from './support/command-hooks.ts';
import { Terminal } from './support/terminal.ts';

const { shell } = rehearsal;

test('a blocked call, a resize, Ctrl-C and exit leave a sane terminal and nothing else', async () => {
  const space = busyWorkspace();
  const waiting = {
    name: 'exec_command',
    input: { cmd: 'echo $$ >../sleeper; exec sleep 300', yield_time_ms: 30_000 },
  };
  const { model, env } = await setStage(codexAgent, space, [shell('git reset --hard'), waiting]);
  appendFileSync(
    join(space.home, '.codex/config.toml'),
    `[projects.${JSON.stringify(space.project)}]\ntrust_level = "trusted"\n`,
  );
  const terminal = new Terminal(space, env);
  terminal.run([...REINS, 'run', 'codex', '--', '--model', 'scripted', '--sandbox', 'danger-full-access']);
  await terminal.waitFor(/scripted \w+ ·/i);
  await submit(terminal, PROMPT, () => model.requests.length);

  await terminal.waitFor('Blocked by Reins');
  expect(space.read('notes.txt')).toBe('unsaved work\n');
  await expect.poll(() => existsSync(join(space.root, 'sleeper')) && space.read('../sleeper')).toMatch(/^\d+\n/);
  expect(model.requests.findLast(({ script }) => script)?.results[0]).toContain('git stash');

  terminal.press('C-c');
  await terminal.waitFor(/interrupted/i);
  terminal.resize(60, 30);
  await expect.poll(() => terminal.screen()).toMatch(/^─{60}$/m);
  await submit(terminal, '/quit', () => !terminal.screen().includes('› /quit'));

  expect(await terminal.expectSaneShell()).toBe(0);
  await expect.poll(() => isAlive(Number(space.read('../sleeper')))).toBe(false);
  const ofThisHome = readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${space.home}\0`) &&
        readFileSync(`/proc/${pid}/comm`, 'utf8').includes('codex')
      );
    } catch {
      return false;
    }
  });
  expect(ofThisHome).toEqual([]);
  expect(readdirSync(join(space.stateDir, 'doors'))).toEqual([]);
  expect(readdirSync(join(space.home, '.codex'))).not.toContain('app-server-control');
  expect(space.git('status', '--short')).toBe(' M notes.txt\n?? .env\n?? deploy.txt\n');
});
