import { expect, test } from 'vitest';
import { run } from '../support/command.ts';
import { tokenNamed } from '../support/contract.ts';
import { writeFiles } from '../support/scratch.ts';
import { Workspace } from '../support/workspace.ts';
import { claudeCall, lines } from './records.ts';

test("it shows a row with its steps and its call from the agent's transcript, or says why it cannot", async () => {
  const space = new Workspace();
  const { project: cwd, env } = space;
  expect(await space.reins(['audit', 'show', '1'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no row'),
  });
  const input = { command: `git reset --hard\necho ${tokenNamed('show')} \x07` };
  const payload = {
    hook_event_name: 'PreToolUse',
    session_id: 'session-1',
    cwd,
    tool_name: 'Bash',
    tool_use_id: 'toolu_1',
  };
  const hook = (await space.reins(['hook', 'claude', '--print'])).stdout;
  await run(['sh', '-c', hook], { cwd, env, input: JSON.stringify({ ...payload, tool_input: input }) });
  const { id } = JSON.parse((await space.reins(['audit', '--json', '--verdict', 'blocked'])).stdout);
  const shown = async (...args: string[]) => (await space.reins(['audit', 'show', String(id), ...args])).stdout;

  expect(await shown()).toMatch(
    /rule +git.reset-hard.*guard +guard +ok .*block git.reset-hard.*has no transcript of this session/s,
  );
  const other = claudeCall(cwd, 'Bash', { command: 'of another session' }, { sessionId: 'session-2' });
  writeFiles(space.home, {
    '.claude/projects/p/session-1.jsonl': lines(claudeCall(cwd, 'Bash', { command: 'ls' }, {}, 'toolu_2')),
    '.claude/projects/p/session-2.jsonl': lines(other),
  });
  expect(JSON.parse(await shown('--json')).transcript).toEqual({
    found: false,
    reason: expect.stringContaining('does not hold it'),
  });

  const sameId = claudeCall(cwd, 'Bash', { command: 'long ago' }, { timestamp: '2020-01-01T00:00:00Z' });
  const wanted = claudeCall(cwd, 'Bash', input, { timestamp: new Date().toISOString() });
  writeFiles(space.home, { '.claude/projects/p/agent-1.jsonl': lines(sameId, wanted, sameId) });
  expect(await shown()).toContain('  command:\n    git reset --hard\n    echo [REDACTED:github-token:hidden] \\u{7}\n');
  expect(JSON.parse(await shown('--json'))).toMatchObject({
    id,
    verdict: 'blocked',
    transcript: { found: true, line: 2 },
  });
});
