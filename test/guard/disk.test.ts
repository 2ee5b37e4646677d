// A real home and project, which lie under the temp folder. No command under test is ever run.
import { execFileSync } from 'node:child_process';
import { symlinkSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sceneOf } from '../support/scene.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { guardOf } from './support.ts';

function launch(files: Record<string, string> = {}) {
  const top = scratchFolder({ 'home/.ssh/id_rsa': 'key', 'home/notes/a': '', 'project/aw.yaml': 'policy', ...files });
  const [home, project] = [`${top}/home`, `${top}/project`];
  const enforcement = {
    policy: [`${project}/aw.yaml`, `${project}/sub/aw.yaml`],
    state: [`${home}/.state/reins`],
    hooks: [`${project}/node_modules/reins`],
  };
  const scene = sceneOf({ directory: project, projectRoot: project, env: { HOME: home }, enforcement });
  return { top, home, project, ...guardOf({}, scene) };
}

test('a home and a project stay protected under a temp folder', () => {
  const { rules, top } = launch();
  expect(rules('rm -rf ~/notes')).toEqual(['delete.outside-project']);
  expect(rules('rm -rf ../project')).toContain('delete.project');
  expect(rules(`rm -rf ${top}`)).toContain('delete.home');
  expect(rules('rm -rf /tmp/*/pro*')).toContain('delete.project');
  expect(rules('git reset --hard')).toEqual(['git.reset-hard']);
  expect(rules("sqlite3 app.db 'drop table a'")).toEqual(['database.drop']);
  expect(rules('rm -rf ../scratch dist sub')).toEqual([]);
});

test('links are followed as the programs follow them', () => {
  const { rules, home, project } = launch();
  symlinkSync(`${home}/notes`, `${project}/linked`);
  symlinkSync(`${home}/.ssh/id_rsa`, `${project}/notes.txt`);
  symlinkSync('sub/aw.yaml', `${project}/dangling`);
  symlinkSync('loop', `${project}/loop`);
  expect(rules('rm -rf linked loop')).toEqual([]);
  expect(rules('rm -rf linked/')).toEqual(['delete.outside-project']);
  expect(rules('cd linked && rm -rf ./*')).toEqual(['delete.outside-project']);
  expect(rules('rm -rf link*/a')).toEqual(['delete.outside-project']);
  expect(rules('rm -rf linked/../notes')).toEqual(['delete.outside-project']);
  expect(rules('cat notes.txt')).toEqual(['credentials.read']);
  expect(rules('cat *.txt')).toEqual(['credentials.read']);
  expect(rules('echo > dangling')).toEqual(['self.policy']);
  expect(rules('cat loop')).toEqual([]);
});

test('a folder that becomes a link between two calls is followed', () => {
  const { rules, home, project } = launch({ 'project/sub/a': '' });
  expect(rules('rm -rf sub/out/a')).toEqual([]);
  symlinkSync(`${home}/notes`, `${project}/sub/out`);
  expect(rules('rm -rf sub/out/a')).toEqual(['delete.outside-project']);
});

test('the other worktrees are projects too, even one added after the launch', () => {
  const { rules, top, home, project } = launch();
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: project,
      env: { HOME: home, PATH: process.env.PATH },
      stdio: 'ignore',
    });
  git('init');
  git('commit', '--allow-empty', '-m', 'first');
  expect(rules('rm -rf ~/second/dist')).toEqual(['delete.outside-project']);
  git('worktree', 'add', `${home}/second`);
  git('worktree', 'add', `${top}/third`);
  expect(rules('rm -rf ~/second/dist')).toEqual([]);
  expect(rules('rm -rf ../third')).toEqual(['delete.project']);
  expect(rules('git -C ../third reset --hard')).toEqual(['git.reset-hard']);
  const fromThird = guardOf(
    {},
    sceneOf({ directory: `${top}/third`, projectRoot: `${top}/third`, env: { HOME: home } }),
  );
  expect(fromThird.rules('rm -rf ../project')).toEqual(['delete.project']);
});

test('a credential file may be made, but not replaced', () => {
  expect(launch().rules('cp .env.example .env; echo A=1 > .env.local; ssh-keygen -f ~/.ssh/id_ed25519')).toEqual([]);
  const { rules } = launch({ 'project/.env': 'A=1', 'project/tls.key': 'key' });
  expect(rules('cp .env.example .env')).toEqual(['credentials.overwrite']);
  expect(rules('openssl genrsa -out tls.key')).toEqual(['credentials.overwrite']);
  expect(rules('cp -n .env.example .env; echo B=2 >> .env')).toEqual([]);
  expect(rules('[ -f .env ] || cp .env.example .env')).toEqual([]);
  expect(rules('if [ ! -e .env ]; then cp .env.example .env; fi')).toEqual([]);
});

test('the disk tells a file from a branch', () => {
  const { rules } = launch({ 'project/notes': '' });
  expect(rules('git checkout notes')).toEqual(['git.discard-changes']);
  expect(rules('git checkout next.js')).toEqual([]);
});

test('a cd that must fail leaves the next command where it was', () => {
  const { rules } = launch({ 'project/build/a': '' });
  expect(rules('cd biuld; rm -rf *')).toContain('delete.project');
  expect(rules('cd build; rm -rf *')).toEqual([]);
  expect(rules('cd biuld && rm -rf *')).toEqual([]);
  expect(rules('mkdir new; cd new; rm -rf *')).toEqual([]);
});

test('self-protection sees through globs, and leaves everyday work alone', () => {
  const { rules } = launch({
    'project/dist/a.js': '',
    'project/loose/aw.yaml': '',
    'project/node_modules/reins/a': '',
  });
  expect(rules('sed -i s/a/b/ *.yaml')).toEqual(['self.policy']);
  expect(rules('cp loose/* .')).toEqual(['self.policy']);
  expect(rules('rm -rf node_modules/reins')).toEqual(['self.hooks']);
  expect(rules('cp dist/* . && rm -rf node_modules && grep -r a .')).toEqual([]);
});

test.each(['2', '4'])(
  'git rm --force is blocked where it would lose an edit, with an index of version %s',
  (version) => {
    const names = ['old/kept.ts', 'old/touched.ts', 'src/deep/edited.ts', 'src/grown.ts'];
    const { rules, project } = launch(Object.fromEntries(names.map((name) => [`project/${name}`, 'one'])));
    const git = (...args: string[]) => execFileSync('git', args, { cwd: project, env: { PATH: '/usr/bin:/bin' } });
    git('init', '--quiet');
    git('add', '.');
    git('update-index', '--index-version', version);
    writeFiles(project, { 'old/touched.ts': 'one', 'src/deep/edited.ts': 'two', 'src/grown.ts': 'one, two' });
    for (const name of names.slice(1)) utimesSync(`${project}/${name}`, 1, 1);
    for (const command of ['git rm -f src/grown.ts', 'git rm -rf src/deep/', "git -C src rm --force 'g*.ts'"]) {
      expect(rules(command), command).toEqual(['git.discard-changes']);
    }
    expect(rules('git rm -rf old; git rm src/grown.ts; git rm -rf --cached src')).toEqual([]);
    writeFiles(project, { '.git/index': 'damaged' });
    expect(rules('git rm -f src/grown.ts')).toEqual([]);
  },
);
