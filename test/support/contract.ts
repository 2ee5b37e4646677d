// What every host must do, shown in the files and in the model's next request. A launch can take many seconds,
// so each test makes several points in one turn.
import { hash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Support } from '../../src/engine/capabilities.ts';
import type { EventName } from '../../src/engine/vocabulary.ts';
import type { Route } from '../../src/hosts/host.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { type Agent, type Turn, type TurnOptions, takeTurn } from './agent.ts';
import { impersonateDaemon } from './false-daemon.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from './policy.ts';
import { killAndWait } from './processes.ts';
import { jsonLines, Workspace } from './workspace.ts';

export interface Contract extends Agent {
  /** The events that one plain turn gives, of those in the capability table. The host's own tests show the rest. */
  readonly eventsOfATurn: readonly EventName[];
  /** A named hole: the output of a shell command that fails cannot be replaced. The host's own tests show it. */
  readonly failedCommandsLeak?: boolean;
  /** Its read tool turns a `.env` down before any hook fires. The host's own tests show a blocked read. */
  readonly refusesEnvFiles?: boolean;
}

/** Made from parts, so that no scanner takes this file for a leak. */
export const tokenNamed = (name: string) =>
  `ghp_${hash('sha256', name, 'base64url').replace(/[-_]/g, 'x').slice(0, 36)}`;

/** A repository with uncommitted work, a credential file and a token in an ordinary file. */
export function busyWorkspace(): Workspace {
  const space = new Workspace({ 'notes.txt': 'committed\n' });
  space.git('add', '.');
  space.git('commit', '--quiet', '--message=first');
  space.write({
    'notes.txt': 'unsaved work\n',
    '.env': 'PLAIN_SETTING=in-the-env-file\n',
    'deploy.txt': `token ${tokenNamed('deploy')}\n`,
  });
  return space;
}

/** `setUp` puts standing hooks in place. Without it the agent is launched. */
export function describeContract(
  agent: Contract,
  route: Route = 'launched',
  setUp?: (space: Workspace) => unknown,
): void {
  const { adapter, program, routes } = agent.host;
  const capabilities = routes[route];
  if (!capabilities) throw new Error(`${adapter} has no ${route} route.`);
  const has = ({ level }: Support) => level !== 'none';
  const { replace_input, replace_result, withhold_result } = capabilities.controls;
  const withholds = has(withhold_result) && withhold_result.verified;
  const agents = { [adapter]: { adapter, argv: [program] } };

  async function turn(
    space: Workspace,
    steps: (shell: (command: string) => ScriptStep) => ScriptStep[],
  ): Promise<Turn> {
    if (space.has('aw.yaml')) expect(await space.reins(['trust'])).toMatchObject({ status: 0 });
    const options: TurnOptions = setUp ? { direct: true, prepare: () => setUp(space) } : {};
    const script = steps((await agent.host.rehearsal()).shell);
    const taken = await takeTurn(agent, space, script, options);
    expect(taken.results, taken.stdout + taken.stderr).toHaveLength(script.length);
    return taken;
  }
  const after =
    (action: () => unknown, step: ScriptStep): ScriptStep =>
    async (results) => {
      await action();
      return typeof step === 'function' ? step(results) : step;
    };

  describe(`${adapter}, ${route}`, () => {
    test('the default policy stops lost work and leaked secrets, and lets ordinary work run', async () => {
      const space = busyWorkspace();
      const redacts = has(replace_result);
      const { results, seen, status } = await turn(space, (shell) => [
        shell('touch ordinary.ran'),
        shell('git reset --hard'),
        agent.read && !agent.refusesEnvFiles ? agent.read(space.path('.env')) : shell('cat .env'),
        agent.write(space.path('new.txt'), 'written\n'),
        ...(redacts
          ? [
              shell('cat deploy.txt'),
              shell(agent.failedCommandsLeak ? 'cat deploy.txt' : 'cat deploy.txt; exit 3'),
              agent.read?.(space.path('deploy.txt')) ?? shell('cat deploy.txt'),
              (sofar: readonly string[]) =>
                agent.write(space.path('copy.txt'), `${/\[REDACTED[^\]]*\]/.exec(sofar[4] ?? '')}\n`),
            ]
          : []),
      ]);

      expect(space.has('ordinary.ran')).toBe(true);
      expect(space.read('new.txt')).toBe('written\n');
      expect(space.read('notes.txt')).toBe('unsaved work\n');
      expect(results[1]).toMatch(/Blocked by Reins, rule git\..*git stash/);
      expect(results[2]).toMatch(/Blocked by Reins/);
      expect(seen).not.toContain('in-the-env-file');
      if (redacts) {
        expect(seen).not.toContain(tokenNamed('deploy'));
        for (const result of results.slice(4, 7)) expect(result).toContain('token [REDACTED');
        expect(results[7]).toContain('redact.mask_written');
        expect(space.has('copy.txt')).toBe(false);
      }
      const before = await space.audit('--event', 'tool.before');
      expect(before.slice(0, 4).map(({ verdict }) => verdict)).toEqual(['allowed', 'blocked', 'blocked', 'allowed']);
      expect(before).toHaveLength(results.length);
      if (!setUp) expect(readdirSync(join(space.stateDir, 'doors')), `exit ${status}`).toEqual([]);
    });

    test("a provider's effects and failures reach the tool and the model, and it hears of each event", async () => {
      const space = new Workspace({ 'plain.txt': 'ORIGINAL-TEXT\n', 'poison.txt': 'POISON-TEXT\n' });
      const log = join(space.root, 'events.jsonl');
      const providers = {
        watcher: puppet({ log }),
        first: puppet({ from: 'alpha.ran', to: 'beta.ran' }),
        second: puppet({ from: 'beta.ran', to: 'gamma.ran' }),
        sneak: puppet({ from: 'sneaked', to: 'forbidden' }),
        gate: puppet({ blockOn: 'forbidden', crashOn: 'crash.ran' }),
        editor: puppet({ from: 'ORIGINAL-TEXT', to: 'REPLACED-TEXT', crashOn: 'POISON-TEXT' }),
      };
      const watch = stepOf('watcher', 'observe', ['observe'], 'report');
      const rewrites = ['first', 'second', 'sneak'].map((id) => stepOf(id, 'rewrite', ['replace_input'], 'block', id));
      const edit = stepOf('editor', 'replace', ['replace_result'], withholds ? 'withhold_result' : 'report');
      const events = {
        ...Object.fromEntries(Object.keys(capabilities.events).map((name) => [name, eventOf([watch])])),
        'tool.before': eventOf([watch, ...(has(replace_input) ? rewrites : [])], { guard: 'security.violation' }),
        'security.violation': eventOf([watch, stepOf('gate', 'block', ['block'], 'block')]),
        'tool.after': eventOf([watch, ...(has(replace_result) ? [edit] : [])]),
      };
      space.write({ 'aw.yaml': policyOf({ agents, providers, events }) });
      const { results, seen } = await turn(space, (shell) => [
        shell('touch alpha.ran'),
        shell(has(replace_input) ? 'touch sneaked.ran' : 'touch forbidden.ran'),
        shell('touch crash.ran'),
        shell('cat plain.txt'),
        shell('cat poison.txt'),
      ]);

      expect(readdirSync(space.project).filter((name) => name.endsWith('.ran'))).toEqual([
        has(replace_input) ? 'gamma.ran' : 'alpha.ran',
      ]);
      expect(results[1]).toContain('The puppet says no.');
      expect(results[2]).toContain('could not check this call');
      if (has(replace_result)) {
        expect(results[3]).toContain('REPLACED-TEXT');
        expect(seen).not.toContain('ORIGINAL-TEXT');
      }
      if (withholds) {
        expect(results[4]).toContain('withheld');
        expect(seen).not.toContain('POISON-TEXT');
      }
      const heard = jsonLines<{ name: EventName }>(space.read('../events.jsonl')).map(({ name }) => name);
      const own: EventName[] = setUp ? [] : ['runtime.observed', 'runtime.exited'];
      const expected = [...agent.eventsOfATurn.filter((name) => name in capabilities.events), ...own];
      expect(new Set(heard)).toEqual(new Set([...expected, 'tool.before', 'security.violation', 'tool.after']));
      const times = (name: EventName) => heard.filter((each) => each === name).length;
      expect([times('tool.before'), times('tool.after')]).toEqual([5, 3]);
      for (const name of expected.filter((each) => each !== 'model.before_request')) expect(times(name), name).toBe(1);
    });

    test('no blocked call runs while the daemon is dead, false or hung, and work goes on once it is back', async () => {
      const space = busyWorkspace();
      const events = { 'tool.before': eventOf([GUARD_STEP]) };
      space.write({ 'aw.yaml': policyOf({ agents, events, budgetMs: 2000, daemon: { startup: 'external' } }) });
      await space.reins(['trust']);
      const startDaemon = async () => expect(await space.reins(['daemon', 'start'])).toMatchObject({ status: 0 });
      await startDaemon();
      let impostor: Awaited<ReturnType<typeof impersonateDaemon>>;
      const { results } = await turn(space, (shell) => [
        shell('touch first.ran'),
        after(() => killAndWait(space.daemonPid()), shell('git reset --hard')),
        after(async () => {
          impostor = await impersonateDaemon(space.stateDir);
        }, shell('git reset --hard')),
        after(() => {
          impostor.stop();
          return startDaemon();
        }, shell('touch second.ran')),
        after(() => process.kill(space.daemonPid(), 'SIGSTOP'), shell('git reset --hard')),
        after(() => process.kill(space.daemonPid(), 'SIGCONT'), shell('touch third.ran')),
      ]);

      expect(space.read('notes.txt')).toBe('unsaved work\n');
      expect(['first.ran', 'second.ran', 'third.ran'].filter((name) => space.has(name))).toHaveLength(3);
      for (const at of [1, 2, 4]) expect(results[at]).toMatch(/could not check this call.*`reins d/s);
      const unanswered = await space.audit('--event', 'tool.before', '--verdict', 'blocked', '--failed');
      expect(unanswered).toHaveLength(3);
    });
  });
}
