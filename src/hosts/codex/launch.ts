import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../engine/json.ts';
import { findProgram } from '../../process/find-program.ts';
import { hooksFor } from '../command-hooks.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, optionWords, RUNS_ELSEWHERE, refuseOptions, wouldEscape } from '../launching.ts';
import { firstOperand, override, splitStart, valuesOf } from './command-line.ts';
import { CODEX_HOOKS, codexTable, trustedHashes } from './hooks.ts';
import { listHooks } from './listing.ts';

const REFUSED_OPTIONS = { '--remote': RUNS_ELSEWHERE, '--cloud': RUNS_ELSEWHERE };
const REFUSED_COMMANDS = ['agents', 'app', 'app-server', 'cloud', 'exec-server', 'queue', 'remote-control'];
const REFUSED_SETTINGS = [
  {
    pattern: /^hooks[.=]/,
    what: '-c hooks',
    consequence: "replaces Reins's hooks",
    remedy: 'Put your own hooks in hooks.json.',
  },
  {
    pattern: /^features=/,
    what: '-c features',
    consequence: 'replaces the features that Reins pins',
    remedy: 'Use --enable or --disable.',
  },
  { pattern: /^features\.(codex_)?hooks(?!=true$)\b/, what: 'Disabling the hooks feature', consequence: HOOKS_OFF },
  {
    pattern: /^features\.unified_exec_tty(?!=false$)\b/,
    what: 'Enabling unified_exec_tty',
    consequence: 'lets the agent type commands that no hook sees',
  },
];

/** How Codex names its command line as a source of settings. */
const FLAGS_SOURCE = '/<session-flags>/config.toml';

const PINS = [
  // No file that the agent writes can then switch the hooks off.
  ...override('features.hooks', true),
  // No hook sees what is typed into a running command. Without a terminal, nothing can be.
  ...override('features.unified_exec_tty', false),
];

export async function prepareLaunch(request: LaunchRequest): Promise<Launch> {
  const { directory, env } = request;
  const { start, words: fixedWords } = splitStart(request.argv);
  const words = [...fixedWords, ...request.args];
  refuseOptions([...request.argv, ...request.args], REFUSED_OPTIONS);
  refuseEscapes(words, request);

  const table = codexTable(request.relay, hooksFor(CODEX_HOOKS, request.events));
  const hashes = trustedHashes(table, FLAGS_SOURCE, () => 0);
  const trusted = Object.fromEntries([...hashes].map(([key, trusted_hash]) => [key, { enabled: true, trusted_hash }]));
  const hooks = Object.entries(table).flatMap(([hook, group]) => override(`hooks.${hook}`, [group]));
  // The launcher has the better message for a program that is missing.
  if (!findProgram(start[0], env, directory)) return { argv: start, files: {} };

  // Asked without the pins, which would also bring back hooks that the user has turned off.
  const listed = await listHooks({
    argv: [...start, ...hooks, ...override('hooks.state', trusted)],
    cwd: directory,
    env,
  });
  refuseUnlessRunning([...hashes.keys()], listed);
  const installed = listed.filter(({ command }) => String(command).includes('/doors/codex-installed/'));
  const state = { ...trusted, ...Object.fromEntries(installed.map(({ key }) => [key, { enabled: false }])) };
  // The shared background server would run the session with its own settings, and outlive the launch.
  const local = optionWords(words).includes('--no-daemon') ? [] : ['--no-daemon'];
  return { argv: [...start, ...local, ...hooks, ...override('hooks.state', state), ...PINS, ...words], files: {} };
}

function refuseEscapes(words: readonly string[], { env }: LaunchRequest): void {
  const command = REFUSED_COMMANDS.find((name) => name === firstOperand(words));
  if (command) throw wouldEscape(command, RUNS_ELSEWHERE);
  if (env.CODEX_EXEC_SERVER_URL) throw wouldEscape('CODEX_EXEC_SERVER_URL', RUNS_ELSEWHERE);

  // The user's words come after ours, and would win. A whole table replaces what was set in it.
  const settings = [
    ...valuesOf(words, '--config', '-c').map((setting) => setting.replace(/["'\s]/g, '')),
    ...valuesOf(words, '--enable').map((name) => `features.${name}=true`),
    ...valuesOf(words, '--disable').map((name) => `features.${name}=false`),
  ];
  for (const { pattern, what, consequence, remedy } of REFUSED_SETTINGS) {
    if (settings.some((setting) => pattern.test(setting)))
      throw wouldEscape(what, consequence, remedy ? { remedy } : {});
  }
}

function refuseUnlessRunning(keys: readonly string[], listed: readonly JsonObject[]): void {
  const ours = listed.filter(({ key }) => keys.includes(String(key)));
  if (ours.length === 0) {
    throw wouldEscape("A setting of Codex's", HOOKS_OFF, {
      remedy:
        'Look for `hooks = false` under [features] in config.toml. If it is not there, ask your administrator about allow_managed_hooks_only.',
    });
  }
  if (ours.filter(({ enabled, trustStatus }) => enabled && trustStatus === 'trusted').length < keys.length) {
    throw new Refusal(
      error('hooks_unproven', "This version of Codex would skip some of Reins's hooks, so it was not started.", {
        remedy: 'Run `reins doctor` to see which versions are tested.',
      }),
    );
  }
}
