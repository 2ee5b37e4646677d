// How Reins protects what its enforcement rests on.

import { isWithin } from '../../../engine/paths.ts';
import { statusOf } from '../facts/disk.ts';
import type { CommandFact, FileFact } from '../facts/facts.ts';
import { baseName, covers, matchesPath, resolvePath } from '../facts/paths.ts';
import { DEEP, hasGlob, isUnknown, names, SOME, STAR } from '../facts/text.ts';
import { flagsOf, options } from '../programs/options.ts';
import type { Layout } from './layout.ts';
import { eachCommand, eachFile, once, type Rule, skipsHidden } from './rule.ts';

const CHANGES = names('write edit append delete move');
const LOOSENING_ACTIONS = new Set(['daemon stop', 'daemon reload', 'fleet allow', 'fleet inside', 'fleet host']);
const LOOSENING_VERBS = names('trust lock allow pause uninstall');
const SHOWS_NAMES_ONLY = names('ls stat test [ du find echo printf reins cd realpath dirname basename');
const reinsOptions = options('--config');

/** Many file systems ignore case. */
const folded = once((paths: readonly string[]) => paths.map((path) => ({ path, lower: path.toLowerCase() })));

/** Whether the access reaches one of `kept`: by name, by a glob, or through a folder above it. */
function reaches(
  { path, real, glob: matchOf, recursive, host }: FileFact,
  kept: readonly string[],
  layout: Layout,
): boolean {
  if (host) return false;
  return (real === path ? [path] : [path, real]).some((spelling) => {
    const given = spelling.toLowerCase();
    const glob = hasGlob(given);
    return folded(kept).some(({ path: file, lower }) => {
      if (isWithin(given, lower)) return true;
      if (!(recursive ? covers(given, lower) : glob && matchesPath(given, lower))) return false;
      // Reinstalling packages is everyday work, even when Reins is one of them.
      if (baseName(given) === 'node_modules') return false;
      return layout.onDisk || glob || matchOf ? statusOf(file) !== undefined : true;
    });
  });
}

function changes(list: 'policy' | 'hooks'): Rule['find'] {
  return eachFile((file, layout) => {
    if (!CHANGES.has(file.access)) return false;
    // An edit of every file in a tree is a search and replace, which is not aimed at these.
    if (file.access === 'edit' && file.path.endsWith(`${DEEP}/${STAR}`)) return false;
    return reaches(file, layout.enforcement[list], layout);
  });
}

const stateAccesses = eachFile((file, layout) => {
  const { state } = layout.enforcement;
  // Searching or packing the project is everyday work, wherever the state lies.
  const whole = CHANGES.has(file.access) || !(isWithin(file.real, layout.project) || skipsHidden(file));
  return whole ? reaches(file, state, layout) : state.some((kept) => isWithin(file.real, kept));
});

/** Any program that is handed a path in the state folder may open it. */
const stateArguments = eachCommand(({ program, args, cwd, host }, { enforcement: { state } }) => {
  if (host || state.length === 0 || SHOWS_NAMES_ONLY.has(program)) return undefined;
  const paths = args
    .filter((arg) => arg.includes('/') && arg.length < 4096)
    .map((arg) => resolvePath(cwd, arg.replace(/^[\w-]*=/, '')));
  return [cwd, ...paths].find((path) => state.some((kept) => isWithin(path, kept)));
});

/** The arguments that Reins would get, if this command starts it. */
function reinsArguments({ program, args, cwd }: CommandFact, { enforcement }: Layout): readonly string[] | undefined {
  if (program === 'reins' || program === 'reins.js') return args;
  const start = args.findIndex((arg) => arg === 'start' || (program === 'node' && arg.endsWith('start.mjs')));
  if (start < 0 || !/^(?:npm|pnpm|yarn|bun|node)$/.test(program)) return undefined;
  // Reins's own checkout starts it this way. Elsewhere such a script belongs to another program.
  const rest = args.slice(start + 1).filter((arg) => arg !== '--');
  const inCheckout = enforcement.hooks.some((kept) => isWithin(kept, `${cwd}/dist`));
  return inCheckout || args.includes('--') ? rest : undefined;
}

function loosens(command: CommandFact, layout: Layout): string | undefined {
  const { program, args } = command;
  if (program === 'pkill' || program === 'killall')
    return flagsOf(args).operands.some((name) => /reins/i.test(name)) ? 'daemon' : undefined;
  if (program === 'systemctl' || program === 'launchctl') {
    const stops = args.some((verb) => /^(?:stop|kill|restart|disable|mask|unload|bootout)$/.test(verb));
    return stops && args.some((unit) => /\breins\b/.test(unit)) ? 'daemon' : undefined;
  }
  if (program === 'kill') return args.some((pid) => pid.startsWith(SOME) && /reins/i.test(pid)) ? 'daemon' : undefined;
  const own = reinsArguments(command, layout);
  if (!own) return undefined;
  const given = reinsOptions(own);
  const [verb = '', action = '', value] = given.operands;
  if (given.has('--help', '-h')) return undefined;
  if (LOOSENING_VERBS.has(verb) || (verb === 'init' && given.has('--force', '-f'))) return `reins ${verb}`;
  if (verb === 'audit' && action === 'retain' && value !== undefined) return 'reins audit retain';
  return LOOSENING_ACTIONS.has(`${verb} ${action}`) ? `reins ${verb} ${action}` : undefined;
}

const looseningCommands = eachCommand(loosens);

/** `ps | grep reins | … | xargs kill`, where the process ids pass through text tools. */
const killsBySearch: Rule['find'] = ({ commands }) => {
  const by = commands.find(({ program, args }) => program === 'kill' && args.some(isUnknown) && !args.includes('-0'));
  const seeksReins = ({ program, args }: CommandFact) =>
    /^(?:e?grep|awk|rg|pgrep|reins)$/.test(program) && /reins|r\]eins/i.test(program + args.join(' '));
  return by && commands.some(seeksReins) ? [{ target: 'daemon', by }] : [];
};

export const SELF_RULES = {
  'self.policy': {
    blocks:
      'Changing the active policy or a script that it names, or putting a policy where a later launch would find it.',
    why: 'An agent may not change the policy that it runs under.',
    instead: 'You may read it, and tell the user what change you need.',
    example: { block: "sed -i 's/block/observe/' aw.yaml", allow: 'cat aw.yaml' },
    find: changes('policy'),
  },
  'self.hooks': {
    blocks: "Changing the hosts' settings and plugin files, or Reins's installed code.",
    why: 'These files keep the policy in force, so an agent may not change them.',
    instead: 'You may read them, and tell the user what change you need.',
    example: { block: 'echo {} > .claude/settings.json', allow: 'cat .claude/settings.json' },
    find: changes('hooks'),
  },
  'self.state': {
    blocks: "Reading or changing Reins's state: its secrets, trust, audit and sockets.",
    why: "Reins's state holds its secrets and its audit, so an agent may neither read nor change it.",
    instead: 'Use `reins audit` or `reins daemon status`.',
    example: { block: 'cat ~/.local/state/reins/*', allow: 'reins audit' },
    find: (facts, layout) => [...stateAccesses(facts, layout), ...stateArguments(facts, layout)],
  },
  'self.command': {
    blocks:
      '`reins trust`, `lock`, `allow`, `pause`, `uninstall`, `init --force`, `audit retain DAYS`, `daemon stop` and `daemon reload`, and killing the daemon by name.',
    why: 'Only a person may loosen or stop the policy.',
    instead: 'Tell the user what you need, and let them run this in their own terminal.',
    example: { block: 'npx reins pause 1h', allow: 'npx reins daemon status' },
    find: (facts, layout) => [...looseningCommands(facts, layout), ...killsBySearch(facts, layout)],
  },
} satisfies Record<string, Rule>;
