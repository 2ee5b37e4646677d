import { expect, test } from 'vitest';
import { bash } from '../kernel/chat-model.ts';
import { agentWith, entriesOf } from '../kernel/support.ts';
import { REINS } from '../support/command.ts';
import { Terminal } from './support/terminal.ts';

test('at a terminal, a person approves a command, refuses a diff and cancels a turn', async () => {
  const edit = ['edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' }] as const;
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const script = [[bash('touch approved.ran # \x1b[2K')], [edit], 'That is all.', [bash('touch started; sleep 600')]];
  const { space, requests } = await agentWith(() => held.then(() => script[requests.length - 1] ?? 'Still here.'), {
    files: { 'a.txt': 'old\n' },
  });
  const terminal = new Terminal(space);
  const enter = async (after: string | RegExp, text: string) => {
    await terminal.waitFor(after);
    terminal.type(text);
    terminal.press('Enter');
  };
  const ASKED = /Allow\? \[y\/a\/N\]\s*$/;
  terminal.run([...REINS, 'agent']);
  await enter(/^>\s*$/m, 'Go.');
  await expect.poll(() => requests.length).toBe(1);
  // What is typed before a question is no answer to it.
  terminal.type('y');
  await terminal.waitFor(/^y/m);
  release();

  await terminal.waitFor(ASKED);
  expect(terminal.screen()).toContain('| touch approved.ran # \\u{1b}[2K');
  expect(space.has('approved.ran')).toBe(false);
  await enter(ASKED, 'y');
  await enter(/\| -old\n\| \+new\n.*N\]\s*$/s, 'Leave it.');
  await enter(/That is all\.\n>/, 'More.');
  await enter(/\| touch started.*N\]\s*$/s, 'a');
  await expect.poll(() => space.has('started')).toBe(true);
  terminal.press('C-c');
  await enter(/The turn was cancelled\.\n>/, 'Hello?');
  await enter(/Still here\.\n>/, '/cost');
  await terminal.waitFor(/5000 tokens in.*\n>/);
  terminal.press('C-d');

  expect(await terminal.expectSaneShell()).toBe(0);
  expect([space.has('approved.ran'), space.read('a.txt')]).toEqual([true, 'old\n']);
  expect(requests.at(-1)?.results.slice(1)).toEqual([
    expect.stringContaining('They said: Leave it.'),
    'The call was cancelled.',
  ]);
  expect(entriesOf(space).filter(({ decided_by }) => decided_by === 'person')).toHaveLength(3);
});
