// Reins as users get it, outside the checkout. Installing needs the npm registry; the agent runs without a network.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { run } from '../support/command.ts';
import { writeFiles } from '../support/scratch.ts';
import { jsonLines } from '../support/workspace.ts';

const CHECKOUT = packageFile('.');
const program = (path: string) => realpathSync(packageFile(`test/real/programs/${path}`));
const MOST_MEGABYTES = 80;
const NOBODY = 65_534;
const AS_NOBODY = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];

const root = realpathSync(mkdtempSync(join(tmpdir(), 'reins-')));
const at = (path: string) => join(root, path);
afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));

/** With the user's own npm settings, and none of those that `npm run` passes down. */
function npm(args: readonly string[], cwd = root): string {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|NODE_ENV$)/.test(name)),
  );
  const options = { cwd, env: { ...env, npm_config_prefer_offline: 'true' }, stdio: 'pipe' } as const;
  return execFileSync('npm', args, options).toString().trim();
}

const giveToNobody = (...paths: string[]) => execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, ...paths]);

/** Root installs the tarball in `shared`. Another user does in `own`, from the packages that root has downloaded. */
beforeAll(async () => {
  chmodSync(root, 0o755);
  const tarball = at(npm(['pack', '--silent', '--pack-destination', root], CHECKOUT));
  // Any install script would fail.
  const flags = ['--global', '--script-shell=/bin/false', '--ignore-scripts=false', `--cache=${at('cache')}`];
  npm(['install', ...flags, `--prefix=${at('shared')}`, tarball]);
  mkdirSync(at('own'));
  giveToNobody(at('own'), at('cache'));
  const offline = ['--offline', `--registry=${npm(['config', 'get', 'registry'])}`, `--prefix=${at('own')}`];
  const installed = await run([...AS_NOBODY, 'npm', 'install', ...flags, ...offline, tarball], {
    cwd: root,
    env: { HOME: at('own') },
  });
  expect(installed.status, installed.stderr).toBe(0);

  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], outDir: 'out' };
  writeFiles(at('own/lib'), {
    'package.json': '{"type": "module"}',
    'tsconfig.json': JSON.stringify({
      compilerOptions: { ...compilerOptions, typeRoots: [packageFile('node_modules/@types')] },
      include: ['*.ts'],
    }),
    'library.ts': readFileSync(packageFile('examples/library.ts')),
    'provider.ts': readFileSync(packageFile('examples/providers/forbid-commands.ts')),
    'kernel.ts': "export * from 'reins/kernel';",
    // If the types had come to nothing, these would pass as they are.
    'misuse.ts': `import { admitRequest, openPolicy, validate } from 'reins';
      // @ts-expect-error
      (await (await openPolicy()).judge({ tool: 'bash', input: {} })).decision === 'deny';
      // @ts-expect-error
      (await admitRequest({})).status === 201;
      // @ts-expect-error
      validate('', { compute: 'mainframe' });`,
  });
}, 600_000);

const installedFiles = (prefix: string) =>
  readdirSync(at(`${prefix}/lib`), { recursive: true, encoding: 'utf8' }).map((name) => at(`${prefix}/lib/${name}`));

async function expectSmall(prefix: string): Promise<void> {
  const megabytes = Number.parseInt((await run(['du', '-sm', at(prefix)], { cwd: root })).stdout, 10);
  expect(megabytes).toBeLessThanOrEqual(MOST_MEGABYTES);
}

interface Use {
  readonly prefix: string;
  readonly node: string;
  readonly user: 'root' | 'nobody';
}

/** Runs a script in a new project with a new HOME, in namespaces where the programs lie within that user's reach. */
async function use({ prefix, node, user }: Use, script: string): Promise<string> {
  const home = mkdtempSync(at('hôme '));
  const claude = program(`node_modules/@anthropic-ai/claude-code-linux-${process.arch}`);
  writeFiles(home, { 'node/.keep': '', 'claude/.keep': '', 'project/.keep': '' });
  if (user === 'nobody') giveToNobody(home);
  const mounts = Object.entries({ node: join(node, '../..'), claude }).map(([name, folder]) => [
    folder,
    join(home, name),
  ]);
  if (prefix === 'shared') mounts.push([at(prefix), at(prefix)]);
  const setUp = mounts.map((pair) => `mount --bind -o ro ${pair.map(quoteForShell).join(' ')}`).join(' && ');
  const apart = ['unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const argv = [
    ...['sh', packageFile('test/real/isolated.sh'), ...apart, 'sh', '-c', `${setUp} && "$@"`, 'sh'],
    ...[...(user === 'nobody' ? AS_NOBODY : []), 'sh', '-ec', `git init --quiet\n${script}`],
  ];
  const env = { HOME: home, PATH: `${home}/node/bin:${home}/claude:${at(prefix)}/bin:/usr/bin:/bin:/usr/sbin:/sbin` };
  const { status, stdout, stderr } = await run(argv, { cwd: join(home, 'project'), env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

async function expectToGuardClaude(how: Use): Promise<string> {
  const said = await use(how, 'node --version; reins init claude; reins validate aw.yaml; reins doctor claude');
  expect(said).toMatch(/ok +probe, launched +An allowed call ran, and a denied call did not/);
  return said;
}

describe('installed from a tarball', () => {
  test(`it takes at most ${MOST_MEGABYTES} MB`, () => expectSmall('shared'));

  test('neither it nor a dependency has an install script', () => {
    const files = installedFiles('shared');
    const manifests = files.filter((file) => /\/node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(file));
    const scripted = manifests.filter((file) => {
      const { scripts = {} } = JSON.parse(readFileSync(file, 'utf8'));
      return ['preinstall', 'install', 'postinstall'].some((name) => name in scripts);
    });
    expect(manifests.map((file) => basename(dirname(file)))).toEqual(expect.arrayContaining(['reins', 'libsql']));
    expect([...scripted, ...files.filter((file) => file.endsWith('/binding.gyp'))]).toEqual([]);
  });

  test('a user installs it and guards the real Claude Code, on this Node', async () => {
    await expectToGuardClaude({ prefix: 'own', node: process.execPath, user: 'nobody' });
  });

  test("a user guards the real Claude Code from root's read-only copy, on Node 24", async () => {
    const said = await expectToGuardClaude({ prefix: 'shared', node: program('node24/bin/node'), user: 'nobody' });
    expect(said).toMatch(/^v24\./);
  });

  test('the example passes the type checker with only the published types, and runs on both Nodes', async () => {
    expect(await run([packageFile('node_modules/.bin/tsc')], { cwd: at('own/lib') })).toMatchObject({
      stdout: '',
      status: 0,
    });
    for (const node of [process.execPath, program('node24/bin/node')]) {
      expect(await use({ prefix: 'own', node, user: 'nobody' }, `node ${at('own/lib/out/library.js')}`)).toBe(
        'line 1: error\ngit status: allow\ngit push --force origin main: block (git.force-push)\ndeploy: 200\n',
      );
    }
  });

  test('the library judges as the command does, also a call that is large enough for a worker', async () => {
    const padding = `# ${'x'.repeat(300_000)}\n`;
    const commands = ['ls', 'git reset --hard', `${padding}git reset --hard`];
    const calls = commands.map((command) => ({ tool: 'bash', input: { command } }));
    writeFiles(at('own/lib'), {
      'calls.jsonl': calls.map((call) => JSON.stringify(call)).join('\n'),
      'judge.js': `import { text } from 'node:stream/consumers';
        import { openPolicy } from 'reins';
        const policy = await openPolicy();
        const lines = (await text(process.stdin)).split('\\n');
        for (const each of await Promise.all(lines.map((line) => policy.judge(JSON.parse(line))))) console.log(JSON.stringify(each));
        await policy.close();`,
    });
    const script = `cd ${at('own/lib')}; node judge.js <calls.jsonl; reins check --json <calls.jsonl || true`;
    const said = jsonLines(await use({ prefix: 'own', node: process.execPath, user: 'nobody' }, script));
    expect(said.slice(0, 3)).toEqual(said.slice(3));
    expect(said.slice(0, 3)).toMatchObject([{ decision: 'allow' }, { decision: 'block' }, said[1] as object]);
  });
});

test('installed from a git URL into an awkward folder, it guards the real Claude Code', async () => {
  const prefix = `pré fix's "x"`;
  npm(['install', '--global', `--prefix=${at(prefix)}`, `git+file://${CHECKOUT}`]);
  await expectToGuardClaude({ prefix, node: process.execPath, user: 'root' });
  await expectSmall(prefix);
});
