// Calls made away from the folder where the launch, or `reins check`, started.
import { expect, test } from 'vitest';
import { guard } from '../../src/providers/guard/index.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';
import { callOf, DRY_SCENE } from './support.ts';

test('a clone in a temp folder is throwaway only if the agent is not working in it', () => {
  const { project, root } = new Workspace({ 'src/a.ts': '' });
  const bound = guard.bind({}, DRY_SCENE);
  const blocked = (command: string, cwd: string) => bound.run('check', callOf(command, cwd)).length > 0;
  expect(blocked('git reset --hard', project)).toBe(true);
  expect(blocked('cd src && git checkout .', project)).toBe(true);
  expect(blocked('git -C .. clean -fd', `${project}/src`)).toBe(true);
  expect(blocked('git -C project reset --hard', root)).toBe(false);
  expect(blocked(`cd ${project} && git reset --hard`, DRY_SCENE.directory)).toBe(false);
});

test("check protects the policy and the hook settings of each line's own project", async () => {
  const lines = ['aw.yaml', '.claude/settings.json', 'other.yaml'].map((path) =>
    JSON.stringify({ tool: 'file_write', input: { path }, cwd: '/srv/app' }),
  );
  const { stdout } = await new Workspace().reins(['check', '--json'], lines.join('\n'));
  expect(jsonLines<{ decision: string }>(stdout).map(({ decision }) => decision)).toEqual(['block', 'block', 'allow']);
});
