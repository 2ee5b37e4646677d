import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tokenNamed } from '../support/contract.ts';
import { eventOf, GUARD_STEP, policyOf, providerOf, puppet, stepOf } from '../support/policy.ts';
import { writeFiles } from '../support/scratch.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';
import { ask, startConsole } from './support.ts';

const CALLS = ['overview', 'activity', 'choices', 'rules', 'policies', 'coverage', 'running', 'export'];

test('all data needs the token, and a foreign Host or Origin is refused even with it', async () => {
  const space = new Workspace();
  const { url, origin, token, api, child, done } = await startConsole(space);
  const { port } = new URL(origin);
  expect(url).toBe(`http://127.0.0.1:${port}/#token=${token}`);
  for (const [name, body] of [...CALLS.map((each) => [each]), ['check', { command: 'ls' }]] as [string, object?][]) {
    const status = async (headers: Record<string, string>, search = '') =>
      (await ask(`${origin}/console/api/${name}${search}`, headers, body)).status;
    const refused = [
      status({}),
      status({ 'x-api-key': `${token}x` }),
      status({ cookie: `token=${token}` }, `?token=${token}`),
    ];
    expect([(await api(name, body)).status, ...(await Promise.all(refused))], name).toEqual([200, 401, 401, 401]);
  }

  const statusWith = async (headers: Record<string, string>, path = '/console/api/activity') =>
    (await ask(origin + path, { 'x-api-key': token, ...headers })).status;
  for (const host of [
    'evil.test',
    `evil.test:${port}`,
    `127.0.0.1.evil.test:${port}`,
    'localhost.evil.test',
    '192.0.2.1',
  ]) {
    expect([await statusWith({ host }), await statusWith({ host }, '/')], host).toEqual([403, 403]);
    expect(await statusWith({ host, origin: `http://${host}` })).toBe(403);
  }
  for (const foreign of ['http://evil.test', 'null', 'http://127.0.0.1:1', `${origin}.evil.test`, ''])
    expect(await statusWith({ origin: foreign }), foreign).toBe(403);
  expect(await statusWith({ origin })).toBe(200);
  expect(await statusWith({ host: 'localhost:9000', origin: 'http://localhost:9000' })).toBe(200);

  for (const path of ['/', '/console/main.js', '/console/api/activity', '/console/..%2f..%2fpackage.json']) {
    const { headers, text } = await ask(origin + path);
    expect(headers['content-security-policy'], path).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
    expect(headers['access-control-allow-origin']).toBeUndefined();
    expect(text).not.toMatch(new RegExp(`${token}|devDependencies`));
  }
  for (const search of ['range=CANARY', 'verdict=CANARY', 'before=CANARY', 'zone=CANARY'])
    expect(await api(`activity?${search}`)).toMatchObject({ status: 400, text: expect.not.stringContaining('CANARY') });
  expect((await api('check', { command: 'x'.repeat(70_000) })).status).toBe(400);
  expect(readdirSync(space.home)).toEqual([]);

  expect((await space.reins(['console', '--port', port])).stderr).toMatch(/EADDRINUSE.*another --port/s);
  writeFiles(space.stateDir, { 'audit.db': 'not a database, but long enough to be read as one' });
  expect((await api('activity')).error.message).toMatch(/cannot be used.*move it aside/);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ status: 0, stderr: '' });
});

test('the playground agrees with `reins check`, runs nothing and shows no secret', async () => {
  const config = { rules: [{ id: 'no-publish', command: 'npm publish', reason: 'CI publishes.' }] };
  const providers = {
    guard: providerOf(['reins', 'provider', 'guard'], config),
    own: puppet({ from: 'alpha', to: 'beta' }),
  };
  const events = { 'tool.before': eventOf([stepOf('own', 'rewrite', ['replace_input'], 'block'), GUARD_STEP]) };
  const space = new Workspace({ 'aw.yaml': policyOf({ providers, events }) });
  space.env.GITHUB_TOKEN = tokenNamed('playground');
  const { api } = await startConsole(space);
  const tried = async (command: string) => (await api('check', { command })).data;
  expect((await tried('npm publish')).verdict).toBe('allowed');
  expect((await api('overview')).data.warnings).toEqual([expect.stringContaining('reins trust')]);

  await space.reins(['trust']);
  const commands = ['npm publish', 'touch ran $(touch ran)', 'git reset --hard', 'echo "unclosed'];
  const input = commands.map((command) => JSON.stringify({ tool: 'bash', input: { command } })).join('\n');
  const checked = jsonLines<{ decision: string; rule: string | null }>(
    (await space.reins(['check', '--json'], input)).stdout,
  );
  const trials = await Promise.all(commands.map(tried));
  expect(trials.map(({ verdict, rule = null }) => [verdict, rule])).toEqual(
    checked.map(({ decision, rule }) => [`${decision}ed`, rule]),
  );
  expect(trials[0]).toMatchObject({ verdict: 'blocked', rule: 'no-publish' });
  expect((await api('rules')).data['no-publish'].why).toBe('CI publishes.');

  const rewritten = await tried('cd sub && rm -r "alpha/$GITHUB_TOKEN"');
  expect(rewritten.understood.files.items).toMatchObject([
    { access: 'delete', path: expect.stringMatching(/sub\/beta\/\[REDACTED/), recursive: true },
  ]);
  expect(JSON.stringify(rewritten)).not.toContain(space.env.GITHUB_TOKEN);
  expect([space.has('ran'), await space.audit()]).toEqual([false, []]);
});

test('coverage gives the refusal and the holes of the route that is asked for', async () => {
  const events = { 'tool.before': eventOf([GUARD_STEP], { required: true }) };
  const space = new Workspace({
    'aw.yaml': policyOf({ agents: { codex: { adapter: 'codex', argv: ['codex'] } }, events }),
  });
  const { api } = await startConsole(space, '--config', 'aw.yaml');
  const first = async (route: string) => (await api(`coverage?route=${route}`)).data.hosts[0];
  expect(await first('launched')).toMatchObject({ adapter: 'codex', isNamed: true, findings: [] });
  const installed = await first('installed');
  expect(installed.findings).toMatchObject([{ code: 'required_but_partial' }]);
  expect(installed.cells.filter(({ isUsed }: { isUsed: boolean }) => isUsed)).toMatchObject([
    { name: 'tool.before', level: 'partial', holes: [expect.stringContaining('types into a running command')] },
    { name: 'block', level: 'full' },
  ]);
});

test('an agent whose hooks have not loaded is not shown as live', async () => {
  const agents = { quiet: { adapter: 'gemini', argv: ['/bin/sh', '-c', 'exec sleep 60'] } };
  const space = new Workspace({ 'aw.yaml': policyOf({ agents }) });
  const { api } = await startConsole(space, '--config', 'aw.yaml');
  space.startReins(['run', '--config', 'aw.yaml', 'quiet']);
  await expect.poll(async () => (await api('running')).data).toMatchObject([{ name: 'quiet', hooks: 'not_live' }]);
});
