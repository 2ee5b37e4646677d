import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rehearsal } from '../../src/hosts/claude/rehearsal.ts';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { PROMPT, provide } from '../support/agent.ts';
import { REINS } from '../support/command.ts';
import { busyWorkspace } from '../support/contract.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeAgent } from './support/claude.ts';
import { Terminal } from './support/terminal.ts';

test('at a terminal: a block, an allow, Ctrl-C, Ctrl-Z, a resize and an exit leave nothing behind', async () => {
  const space = busyWorkspace();
  const { shell } = rehearsal;
  const allowThenRetry = async ([refusal = '']: readonly string[]) => {
    expect(space.read('notes.txt')).toBe('unsaved work\n');
    await space.reinsAtTerminal(['allow', /reins allow (\w+)/.exec(refusal)?.[1] ?? ''], 'y\n');
    return shell('git reset --hard');
  };
  const model = await startScriptedModel({
    [PROMPT]: [shell('git reset --hard'), allowThenRetry, shell('touch waiting; tail -f /dev/null')],
  });
  onTestFinished(model.close);
  const { env } = await rehearsal.stage({ ...space, modelUrl: model.url, prompt: PROMPT });
  const onboarded = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ['dummy'], rejected: [] },
    projects: { [space.project]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(space.home, { '.claude.json': JSON.stringify(onboarded) });
  provide(claudeAgent, space);
  const filesBefore = readdirSync(space.project);

  const terminal = new Terminal(space, env);
  terminal.run([...REINS, 'run', 'claude', '--', '--permission-mode', 'manual', '--allowedTools', 'Bash']);
  await terminal.waitFor('❯');
  terminal.type(PROMPT);
  await terminal.waitFor(PROMPT);
  terminal.press('Enter');
  await expect.poll(() => space.has('waiting')).toBe(true);
  expect(space.read('notes.txt')).toBe('committed\n');

  terminal.press('C-c');
  await terminal.waitFor(/Interrupted/);
  terminal.resize(60, 40);
  await terminal.waitFor(/^─{60}$/m);
  terminal.press('C-z');
  await terminal.waitFor(/Stopped/);
  terminal.run(['fg']);
  await expect.poll(() => terminal.screen().split('fg\n').at(-1)).toContain('❯');
  terminal.type('/exit');
  await terminal.waitFor('/exit');
  terminal.press('Enter');

  expect(await terminal.expectSaneShell()).toBe(0);
  expect(readdirSync(join(space.stateDir, 'doors'))).toEqual([]);
  expect(readdirSync(space.project)).toEqual([...filesBefore, 'waiting'].sort());
});
