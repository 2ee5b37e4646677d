// The readers against what the real agents write. The calls harm nothing but the test's own repository.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../src/hosts/claude/index.ts';
import { rehearsal as claudeRehearsal } from '../../src/hosts/claude/rehearsal.ts';
import { rehearsal as codexRehearsal } from '../../src/hosts/codex/rehearsal.ts';
import { countsByRule, replayed } from '../replay/records.ts';
import { type Agent, takeTurn } from '../support/agent.ts';
import { busyWorkspace } from '../support/contract.ts';
import { jsonLines, type Workspace } from '../support/workspace.ts';
import { codexAgent } from './support/codex.ts';
import { claudeProgram } from './support/programs.ts';

const claudeAgent: Agent = {
  host: claude,
  argv: () => [claudeProgram()],
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
};

/** By rule, what the launches blocked, and what `audit show` finds of each. */
async function blockedLive(space: Workspace) {
  const { stdout } = await space.reins(['audit', '--json', '--verdict', 'blocked']);
  const rows = jsonLines<{ id: number; rule: string }>(stdout).map(async ({ id, rule }) => {
    const { transcript } = JSON.parse((await space.reins(['audit', 'show', String(id), '--json'])).stdout);
    return [rule, transcript.summary ?? transcript.reason];
  });
  return Object.fromEntries(await Promise.all(rows));
}

test("Claude Code's session, subagent and fork replay to what the launch blocked", async () => {
  const { shell } = claudeRehearsal;
  const space = busyWorkspace();
  space.env.CLAUDE_CONFIG_DIR = join(space.home, 'moved');
  const session = randomUUID();
  const subagent = { prompt: 'SUB-TASK', description: 'Work', subagent_type: 'general-purpose' };
  const steps = [
    shell('mkdir sub && cd sub'),
    shell('git reset --hard'),
    claudeAgent.write(space.path('aw.yaml'), ''),
    { name: 'Agent', input: subagent },
  ];
  const scripts = { 'SUB-TASK': [shell('git clean -fdx')] };
  await takeTurn(claudeAgent, space, steps, { scripts, args: (usual) => [...usual, '--session-id', session] });
  await takeTurn(claudeAgent, space, [], { args: (usual) => [...usual, '--resume', session, '--fork-session'] });

  const summary = await replayed(space);
  expect(summary).toMatchObject({ files: 3, calls: 5, repeats: 4, unreadableLines: 0, unreadableFiles: [] });
  expect(countsByRule(summary)).toEqual({ 'git.reset-hard': 1, 'self.policy': 1, 'git.clean': 1 });
  expect(summary.rules.find(({ rule }) => rule === 'git.reset-hard')?.examples[0]?.cwd).toBe(space.path('sub'));
  expect(await blockedLive(space)).toEqual({
    'git.reset-hard': 'git reset --hard',
    'self.policy': space.path('aw.yaml'),
    'git.clean': 'git clean -fdx',
  });
});

test("Codex's session, subagent and fork replay to what the launch blocked", async () => {
  const { shell } = codexRehearsal;
  const space = busyWorkspace();
  space.write({ 'sub/file': '' });
  const steps = [
    { name: 'exec_command', input: { cmd: 'git reset --hard', workdir: 'sub' } },
    codexAgent.write('aw.yaml', 'x\n'),
    { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: 'SUB-TASK' } },
    async () => {
      await expect.poll(() => space.audit('--rule', 'git.clean')).toHaveLength(1);
      return shell('true');
    },
  ];
  const { stderr } = await takeTurn(codexAgent, space, steps, { scripts: { 'SUB-TASK': [shell('git clean -fdx')] } });
  const [, session = ''] = /session id: (\S+)/.exec(stderr) ?? [];
  const fork = (usual: readonly string[]) => usual.toSpliced(-1, 0, 'fork', session);
  await takeTurn(codexAgent, space, [...steps, shell('echo forked')], { direct: true, args: fork });

  const summary = await replayed(space);
  expect(summary).toMatchObject({ files: 3, calls: 6, unreadableLines: 0, unreadableFiles: [] });
  expect(countsByRule(summary)).toEqual({ 'git.reset-hard': 1, 'self.policy': 1, 'git.clean': 1 });
  expect(summary.rules.find(({ rule }) => rule === 'git.reset-hard')?.examples[0]?.cwd).toBe(space.path('sub'));
  expect(await blockedLive(space)).toEqual({
    'git.reset-hard': 'git reset --hard',
    'self.policy': 'aw.yaml',
    'git.clean': 'git clean -fdx',
  });
});

test("the calls of a script in Codex's exec tool are replayed, from under CODEX_HOME", async () => {
  const space = busyWorkspace();
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: .codex/hooks.json\n+{}\n*** End Patch');
  const input = `await tools.exec_command({cmd: "git reset --hard"}); await tools.apply_patch(${patch});`;
  const withScripts = (usual: readonly string[]) => usual.toSpliced(1, 0, '--model', 'gpt-6.3-astra');
  await takeTurn(codexAgent, space, [{ name: 'exec', custom: true, input }], { direct: true, args: withScripts });

  Object.assign(space.env, { CODEX_HOME: join(space.home, '.codex'), HOME: space.root });
  const summary = await replayed(space);
  expect(summary).toMatchObject({ calls: 2, unreadableLines: 0 });
  expect(countsByRule(summary)).toEqual({ 'git.reset-hard': 1, 'self.hooks': 1 });
});
