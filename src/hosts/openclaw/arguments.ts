// Which of OpenClaw's command lines run their turns in the launched process, with its plugins.
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { optionWords, RUNS_ELSEWHERE, refuseOptions, takeOption, wouldEscape } from '../launching.ts';
import { isCliModel, OTHER_RUNTIME } from './config.ts';

/** Every other option of the two commands takes a value. */
const SWITCHES = new Set([
  ...['--dev', '--no-color', '--help', '-h', '--version', '-V', '--local', '--deliver', '--json'],
  ...['--allow-unconfigured', '--ambient-channels', '--dev-ambient-channels', '--tailscale-reset-on-exit'],
  ...['--force', '--cli-backend-logs', '--claude-cli-logs', '--compact', '--raw-stream'],
]);

const REMEDY = 'Use `gateway run`, or `agent --local` for one turn.';

export interface Invocation {
  /** What follows the policy's argv: the given arguments, with `gateway run` if there is no command. */
  readonly words: readonly string[];
  readonly profile?: string;
}

/** A policy's argv may start with a wrapper and its words, so OpenClaw's own begin after its name. */
function ownWords(argv: readonly string[]): readonly string[] {
  const command = argv.findIndex((word, at) => at > 0 && ['gateway', 'agent'].includes(word));
  const before = command < 0 ? argv : argv.slice(0, command);
  const program = before.findLastIndex(
    (word, at) => /(^|\/)openclaw(@[^/]*|\.m?js)?$/.test(word) && before[at - 1] !== '--profile',
  );
  return program < 0 && command > 0 ? argv.slice(command) : argv.slice(Math.max(program, 0) + 1);
}

function split(words: readonly string[]): { commands: string[]; switches: Map<string, number> } {
  const options = optionWords(words);
  const commands: string[] = [];
  /** With the number of command words before each. */
  const switches = new Map<string, number>();
  for (let at = 0; at < options.length; at++) {
    const word = options[at] ?? '';
    if (!word.startsWith('-')) commands.push(word);
    else if (SWITCHES.has(word) || (word === '--verbose' && commands[0] === 'gateway'))
      switches.set(word, commands.length);
    else if (!word.includes('=') && !/^-[^-]./.test(word)) at++;
  }
  return { commands: [...commands, ...words.slice(options.length + 1)], switches };
}

/** Throws a Refusal for every command but `gateway run` and `agent --local`. */
export function readInvocation(argv: readonly string[], args: readonly string[]): Invocation {
  const words = [...ownWords(argv), ...args];
  const replacesConfig = 'replaces the config that loads the plugin';
  refuseOptions(words, { '--container': RUNS_ELSEWHERE, '--update-canary': RUNS_ELSEWHERE, '--reset': replacesConfig });
  if (takeOption(words, '--model').values.some(isCliModel)) throw wouldEscape('--model', OTHER_RUNTIME);

  const { commands, switches } = split(words);
  const command = commands.join(' ');
  if (commands[0] === 'agent' && commands[1] === 'exec')
    throw wouldEscape('`agent exec`', 'runs tools without any hooks', { remedy: REMEDY });
  if (command === 'agent' && !switches.has('--local'))
    throw wouldEscape('`agent` without --local', 'hands the turn to a gateway outside this launch', { remedy: REMEDY });
  if (!['', 'agent', 'gateway', 'gateway run'].includes(command)) {
    const message =
      'Reins can enforce a policy only on a command of OpenClaw that runs its turns in the launched process.';
    throw new Refusal(error('hooks_would_be_off', message, { remedy: `${REMEDY} Run other commands without Reins.` }));
  }
  if (commands[0] === 'gateway' && switches.get('--dev'))
    throw wouldEscape('--dev after `gateway`', replacesConfig, { remedy: 'Put --dev before `gateway`.' });

  const profile = switches.has('--dev') ? 'dev' : takeOption([...argv, ...args], '--profile').values.at(-1);
  if (command !== '') return { words: args, profile };
  const dev = args.filter((word) => word === '--dev');
  return { words: [...dev, 'gateway', 'run', ...args.filter((word) => word !== '--dev')], profile };
}
