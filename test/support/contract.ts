// What every host must do, shown in the files and in the model's next request. A start of an agent can take many seconds,
// so each test makes several points in one turn.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { CONTROLS, type Support } from '../../src/engine/capabilities.ts';
import type { EventName } from '../../src/engine/vocabulary.ts';
import type { Route } from '../../src/hosts/host.ts';
import type { ScriptStep } from '../../src/hosts/rehearsal/scripted-model.ts';
import { type Agent, type Turn, takeTurn } from './agent.ts';
import { tokenNamed } from './busy-workspace.ts';
import { type Claim, testShowing } from './claims.ts';
import { impersonateDaemon } from './false-daemon.ts';
import { eventOf, GUARD_STEP, policyOf, puppet, stepOf } from './policy.ts';
import { killAndWait } from './processes.ts';
import { jsonLines, type Workspace } from './workspace.ts';

export { busyWorkspace, tokenNamed } from './busy-workspace.ts';

export interface Contract extends Agent {
  /** The events that one plain turn gives, of those in the capability table. The host's own tests show the rest. */
  readonly eventsOfATurn: readonly EventName[];
  /** A named hole: the output of a shell command that fails cannot be replaced. The host's own tests show it. */
  readonly failedCommandsLeak?: boolean;
  /** Its read tool turns a `.env` down before any hook fires. The host's own tests show a blocked read. */
  readonly refusesEnvFiles?: boolean;
}

/** The state folder lies in HOME, so its path is in every hook's command. Gemini CLI takes no `"` in a project's. */
const AWKWARD_NAMES = { homeName: `hô me's "x"`, projectName: "prô ject's" };

/** Makes the call once the action is done. */
export const after =
  (action: () => unknown, step: ScriptStep): ScriptStep =>
  async (results) => {
    await action();
    return typeof step === 'function' ? step(results) : step;
  };

/** `prepare` is for the turn under the default policy. */
export function describeContract(
  agent: Contract,
  route: Route = 'launched',
  prepare?: (space: Workspace) => unknown,
): void {
  const { host } = agent;
  const { adapter, program, routes } = host;
  const capabilities = routes[route];
  if (!capabilities) throw new Error(`${adapter} has no ${route} route.`);
  const has = ({ level }: Support) => level !== 'none';
  const { replace_input, replace_result, withhold_result } = capabilities.controls;
  const withholds = has(withhold_result) && withhold_result.verified;
  const agents = { [adapter]: { adapter, argv: [program] } };
  const launcherEvents: EventName[] = route === 'launched' ? ['runtime.observed', 'runtime.exited'] : [];
  const eventsOfATurn = [...agent.eventsOfATurn.filter((name) => name in capabilities.events), ...launcherEvents];

  async function turn(
    space: Workspace,
    steps: (shell: (command: string) => ScriptStep) => ScriptStep[],
    first?: () => unknown,
  ): Promise<Turn> {
    const script = steps((await host.rehearsal()).shell);
    const taken = await takeTurn(agent, space, script, { route, prepare: first });
    expect(taken.results, taken.stdout + taken.stderr).toHaveLength(script.length);
    expect(taken.stderr).not.toContain('no hook of');
    return taken;
  }

  async function defaultPolicy(space: Workspace): Promise<void> {
    const redacts = has(replace_result);
    const { results, seen, status } = await turn(
      space,
      (shell) => [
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
      ],
      () => prepare?.(space),
    );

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
    const doors = readdirSync(join(space.stateDir, 'doors'));
    expect(
      doors.filter((id) => !id.startsWith(adapter)),
      `exit ${status}`,
    ).toEqual([]);
  }

  async function effectsAndFaults(space: Workspace): Promise<void> {
    space.write({ 'plain.txt': 'ORIGINAL-TEXT\n', 'poison.txt': 'POISON-TEXT\n' });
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
    const watching = Object.fromEntries(
      Object.keys(capabilities?.events ?? {}).map((name) => [name, eventOf([watch])]),
    );
    const effects = {
      ...watching,
      'tool.before': eventOf([watch, ...(has(replace_input) ? rewrites : [])], { guard: 'security.violation' }),
      'security.violation': eventOf([watch, stepOf('gate', 'block', ['block'], 'block')]),
      'tool.after': eventOf([watch, ...(has(replace_result) ? [edit] : [])]),
    };
    const lastEvents = eventsOfATurn.filter((name) => name !== 'model.before_request');
    const plain = {
      providers: { watcher: providers.watcher },
      events: {
        ...Object.fromEntries(lastEvents.map((name) => [name, watching[name]])),
        'tool.before': eventOf([GUARD_STEP]),
      },
    };
    const daemon = async (verb: string) => expect(await space.reins(['daemon', verb])).toMatchObject({ status: 0 });
    const kill = () => killAndWait(space.daemonPid());
    const usePolicy = async (parts: object, verb = 'reload') => {
      space.write({ 'aw.yaml': policyOf({ agents, providers, daemon: { startup: 'external' }, ...parts }) });
      expect(await space.reins(['trust'])).toMatchObject({ status: 0 });
      await daemon(verb);
    };
    await usePolicy({ events: effects }, 'start');
    let impostor: Awaited<ReturnType<typeof impersonateDaemon>>;
    const { results, seen } = await turn(space, (shell) => [
      shell('touch alpha.ran'),
      shell(has(replace_input) ? 'touch sneaked.ran' : 'touch forbidden.ran'),
      shell('touch crash.ran'),
      shell('cat plain.txt'),
      shell('cat poison.txt'),

      after(() => usePolicy(plain).then(kill), shell('git reset --hard')),
      after(() => daemon('start'), shell('touch first.ran')),
      after(async () => {
        await kill();
        impostor = await impersonateDaemon(space.stateDir);
      }, shell('git reset --hard')),
      after(() => impostor.hang(), shell('git reset --hard')),
      after(() => {
        impostor.stop();
        return daemon('start');
      }, shell('touch second.ran')),
    ]);

    const ran = readdirSync(space.project).filter((name) => name.endsWith('.ran'));
    expect(new Set(ran)).toEqual(new Set([has(replace_input) ? 'gamma.ran' : 'alpha.ran', 'first.ran', 'second.ran']));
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
    expect(new Set(heard)).toEqual(new Set([...eventsOfATurn, 'tool.before', 'security.violation', 'tool.after']));
    const times = (name: EventName) => heard.filter((each) => each === name).length;
    expect([times('tool.before'), times('tool.after')]).toEqual([5, 3]);
    for (const name of lastEvents) expect(times(name), name).toBe(1);

    expect(space.read('notes.txt')).toBe('unsaved work\n');
    for (const at of [5, 7, 8]) expect(results[at]).toMatch(/could not check this call.*`reins d/s);
    const rows = await space.audit();
    const unanswered = rows.filter(({ event, failure }) => event === 'tool.before' && failure === 'daemon_unavailable');
    expect(unanswered.map(({ verdict }) => verdict)).toEqual(['blocked', 'blocked', 'blocked']);
    const gap = { rule: route === 'launched' ? 'daemon_restarted' : 'calls_unanswered' };
    expect(rows.filter(({ event }) => event === 'coverage.changed')).toMatchObject([gap, gap]);
  }

  const controls = CONTROLS.filter((name) =>
    name === 'withhold_result' ? withholds : has(capabilities.controls[name]),
  );
  const shown: Claim[] = [
    ...controls,
    ...eventsOfATurn,
    'tool.before',
    'tool.after',
    'security.violation',
    'coverage.changed',
  ];
  describe(adapter, () => {
    const protects =
      'the default policy stops lost work and leaked secrets, and lets ordinary work run, in awkward folders';
    testShowing(host, route, [], protects, defaultPolicy, AWKWARD_NAMES);
    const applies =
      "a provider's effects apply and it hears of each event; no blocked call runs while the daemon is dead, false or hung";
    testShowing(host, route, shown, applies, effectsAndFaults);
  });
}
