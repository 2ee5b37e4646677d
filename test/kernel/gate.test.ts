import { expect, test } from 'vitest';
import { EVENT_NAMES } from '../../src/engine/vocabulary.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from '../support/policy.ts';
import { jsonLines } from '../support/workspace.ts';
import { bash } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block, heardIn, hook, PUPPET, person } from './support.ts';

const policy = (name: string, match: object, action: string) =>
  `policy "${name}" {\n match = ${JSON.stringify(match)}\n action = "${action}"\n}\n`;

test('the most specific policy wins, a read is never asked about, and a bad call is an error result', async () => {
  const rest =
    policy('careful', { risk: 'high' }, 'deny') +
    policy('shell', { provider: 'shell' }, 'allow') +
    policy('reads', { tool_name: 'read_file' }, 'ask');
  const calls = [
    bash('echo ran'),
    ['read_file', { path: 'agent.hcl' }],
    ['write_file', { path: 'a', content: '' }],
    ['bash', { cmd: 'ls' }],
    ['bash', '{"command": "cut off'],
  ] as const;
  const { ask, results, requests } = await agentWith([calls], { rest, tools: ['shell.*', 'files.read_file'] });
  expect((await ask()).stderr).toContain('"reads" asks about a call that changes nothing');
  expect(requests[0]?.tools).toEqual(['bash', 'read_file']);
  expect(results()).toEqual([
    'ran\n',
    'Denied by the policy "reads" in agent.hcl.',
    expect.stringContaining('no such tool'),
    expect.stringContaining('required property "command"'),
    'The input is not a JSON object.',
  ]);
});

test('what the person approves and every check sees is what runs', async () => {
  const correct = (command: string) => ({ decision: 'allow', corrected_input: { command } });
  const allow = { decision: 'allow' };
  const script = ['alpha', 'one', 'two', 'three', 'four', 'five', 'six'].map((name) => [bash(`touch ${name}.ran`)]);
  const replies = person(
    { text: 'Go.' },
    allow,
    correct('git reset --hard'),
    correct('touch vetoed.ran'),
    correct('touch alpha.ran2'),
    allow,
    { decision: 'allow', scope: 'always' },
    { decision: 'allow', scope: 'session' },
  );
  const { space, results } = await agentWith(script, {
    providers: { person: PUPPET, veto: PUPPET },
    rest: replies + block('provider "veto"', { deny: 'vetoed' }) + hook('plan-ready', 'veto', 'veto'),
  });
  const events = { 'tool.before': eventOf([stepOf('edit', 'rewrite', ['replace_input'], 'block'), GUARD_STEP]) };
  space.write({ '../aw.yaml': policyOf({ providers: { edit: puppet({ from: 'alpha', to: 'beta' }) }, events }) });
  expect(await space.reins(['agent', '--config', '../aw.yaml'])).toMatchObject({ status: 0 });

  const shown = heardIn(space).flatMap(({ method, params }) => (method === 'approve' ? params?.preview : []));
  const names = ['beta.ran', 'one.ran', 'two.ran', 'three.ran', 'beta.ran2', 'four.ran', 'five.ran'];
  expect(shown).toEqual(names.map((name) => `touch ${name}`));
  expect(space.git('ls-files', '--others', '*.ran*')).toBe('beta.ran\nbeta.ran2\nfive.ran\nsix.ran\n');
  expect(results()[1]).toContain('Blocked by Reins, rule git.');
  expect(results()[2]).toContain('The puppet says no.');
  expect(results()[4]).toContain('wrong shape, at scope');
});

test('each call of a batch is checked against the files as the one before left them', async () => {
  const calls = [bash('ln -s "$(echo vne. | rev)" harmless.txt'), bash('cat harmless.txt')];
  const { ask, results } = await agentWith([calls], { rest: ALLOW_ALL, files: { '.env': 'A=in-the-env-file\n' } });
  await ask();
  expect(results()).toEqual(['[No output]', expect.stringContaining('Blocked by Reins')]);
});

test('hooks run in the order of the text, and each mode fails in its own way', async () => {
  const points = [
    'session-start',
    'context-assemble',
    'post-model-response',
    'post-tool-call',
    'post-apply',
    'session-end',
  ];
  const rest = [
    ALLOW_ALL,
    block('provider "a"', { label: 'a', append: 'FROM-A', fail: 'BREAK' }),
    block('provider "z"', { label: 'z', append: 'FROM-Z', deny: 'FORBID' }),
    hook('pre-model-call', 'z', 'transform'),
    hook('pre-model-call', 'a', 'observe'),
    hook('pre-tool-call', 'z', 'veto'),
    hook('pre-tool-call', 'a', 'veto'),
    ...points.map((point) => hook(point, 'z', 'observe')),
  ].join('');
  const script = [[bash('echo fine'), bash('echo FORBID'), bash('echo BREAK'), bash('echo fine too')]];
  const { space, ask, requests, results } = await agentWith(script, { providers: { a: PUPPET, z: PUPPET }, rest });
  expect(await ask()).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('pre-model-call hook of "a" failed'),
  });

  expect(requests.map(({ users }) => users)).toEqual(Array(2).fill(['Go.', 'FROM-Z']));
  expect(results()).toEqual([
    'fine\n',
    'Denied by the hook of "z". The puppet says no.',
    expect.stringMatching(/Denied by the hook of "a".*It broke/),
    'fine too\n',
  ]);
  const turn = ['z context-assemble', 'z pre-model-call', 'a pre-model-call', 'z post-model-response'];
  expect(heardIn(space).map(({ by, point }) => `${by} ${point}`)).toEqual([
    'z session-start',
    ...turn,
    ...['z', 'a', 'z', 'z', 'a', 'z', 'a'].map((by) => `${by} pre-tool-call`),
    ...Array(4).fill('z post-tool-call'),
    'z post-apply',
    ...turn,
    'z session-end',
  ]);
});

test('a transform that is late sends nothing to the model', async () => {
  const late = block('hook "pre-model-call"', { provider: 'a', mode: 'transform', timeout_ms: 50 });
  const rest = block('provider "a"', { hang: 'Go.' }) + late;
  const { ask, requests } = await agentWith([], { providers: { a: PUPPET }, rest });
  expect(await ask()).toMatchObject({ status: 1, stderr: expect.stringContaining('did not answer within 50 ms') });
  expect(requests).toEqual([]);
});

test('refuses a mode that would have no effect at its point', async () => {
  const rest = hook('post-tool-call', 'a', 'transform') + hook('session-end', 'a', 'veto');
  const { ask } = await agentWith([], { providers: { a: PUPPET }, rest });
  const { diagnostics } = JSON.parse((await ask('Go.', '--json')).stdout);
  expect(diagnostics).toMatchObject([{ code: 'transform_point' }, { code: 'veto_point' }]);
});

test('an AW policy hears of all 16 events', async () => {
  const allow = { decision: 'allow' };
  const { space, requests } = await agentWith(
    async ({ users, results, tools }) => {
      // A daemon that starts again reports the gap, as coverage.changed.
      if (users[0] === 'CHILD') await space.reins(['daemon', 'stop']);
      if (users[0] !== 'Go.' || results.length > 0 || tools.length === 0) return 'An answer.';
      return [['spawn_subagent', { prompt: 'CHILD' }]];
    },
    {
      providers: { person: PUPPET, agents: 'subagents' },
      tools: ['agents.*'],
      rest: person({ text: 'Go.' }, allow, { text: '/compact' }, { text: 'More.' }),
    },
  );
  const watch = eventOf([stepOf('watcher', 'observe', ['observe'], 'report')]);
  const events = {
    ...Object.fromEntries(EVENT_NAMES.map((name) => [name, watch])),
    'tool.before': { ...watch, guard: 'security.violation' },
  };
  space.write({ '../aw.yaml': policyOf({ providers: { watcher: puppet({ log: `${space.root}/log` }) }, events }) });
  expect(await space.reins(['agent', '--config', '../aw.yaml'])).toMatchObject({ status: 0 });
  expect(new Set(jsonLines<{ name: string }>(space.read('../log')).map(({ name }) => name))).toEqual(
    new Set(EVENT_NAMES),
  );
  expect(requests.at(-1)?.users).toEqual([expect.stringMatching(/summary.*An answer/s), 'More.']);
});
