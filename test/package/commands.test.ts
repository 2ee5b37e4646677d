// Each `reins` command in the manual is parsed by the real definitions, and run unless it needs an agent or a back end.
import { Command, type CommanderError } from 'commander';
import { expect, test } from 'vitest';
import { declareVerbs } from '../../src/cli/verbs.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { analyse } from '../../src/providers/guard/analyse.ts';
import { LinkFollower } from '../../src/providers/guard/facts/disk.ts';
import { REINS, run } from '../support/command.ts';
import { policyOf } from '../support/policy.ts';
import { Workspace } from '../support/workspace.ts';
import { examples, exampleWith, spans } from './pages.ts';

/** The distinct arguments that these scripts give to `reins`. */
function commandsIn(scripts: readonly string[]) {
  const scene = { home: '/home/reader', projectRoot: '/', env: {}, links: new LinkFollower('/') };
  const commands = scripts.flatMap((command) => analyse({ command }, '/', scene).commands);
  const own = commands.filter(({ program }) => program === 'reins');
  return [...new Map(own.map(({ args }) => [args.join(' '), args]))].map(([line, args]) => ({ line, args }));
}

/** Whole commands: in a script, after a prompt, in a CI step, or in a comment that says how a file is used. */
const written = commandsIn(
  examples.flatMap(({ language, text }) => {
    if (language === 'sh') return text.startsWith('# blocked') ? [] : text;
    return text.match(/(?<=^\$ |- run: |^# )reins .*/gm) ?? [];
  }),
);

/** The code of what the command line's parser objects to, if anything. */
function objectionTo(args: readonly string[]): string | undefined {
  const disarmed = (verb: Command): Command => {
    verb.commands.forEach(disarmed);
    return verb.exitOverride().action(() => {});
  };
  const program = new Command('reins').enablePositionalOptions().configureOutput({ writeErr() {}, writeOut() {} });
  declareVerbs(program);
  try {
    disarmed(program).parse(args, { from: 'user' });
    return undefined;
  } catch (failure) {
    return (failure as CommanderError).exitCode === 0 ? undefined : (failure as CommanderError).code;
  }
}

test('each written command has verbs, flags and values that exist', () => {
  expect(written.length).toBeGreaterThan(50);
  expect(written.filter(({ args }) => objectionTo(args))).toEqual([]);
});

test('so has each that a sentence names, though it may leave something out', () => {
  // A word in capitals stands for a value, and 1 is a value of most types.
  const named = commandsIn(
    spans.filter((span) => /^reins /.test(span)).map((span) => span.replace(/\b(ID|N)\b/g, '1')),
  );
  expect(named.length).toBeGreaterThan(30);
  expect(named.filter(({ args }) => !/^$|\.missing|MissingArgument/.test(objectionTo(args) ?? ''))).toEqual([]);
});

/** They start an agent, call a control plane, or go on until they are stopped. Other tests run them. */
const ONLY_PARSED = /^(run|agent|doctor|console|fleet (?!render)|audit .*--follow|replay \/)/;
const FOR_A_PERSON = /^(allow|pause|audit retain \w)/;
/** What rightly has status 1, in an empty HOME. */
const REFUSED: readonly (readonly [command: RegExp, says: string])[] = [
  [/^check git/, 'block '],
  [/^audit show/, 'no row of this id'],
  [/^allow \w/, 'block'],
];

/** The files that a command names are those that the manual shows. */
const FILES: Readonly<Record<string, () => string>> = {
  'aw.yaml': policyOf,
  'next.yaml': policyOf,
  'agent.hcl': () => exampleWith(/^agent_profile/m),
  'openclaw.json': () => exampleWith(/agentRuntime/),
  'request.json': () => exampleWith(/"operation"/),
  'fleet.yaml': () => exampleWith(/^apiVersion: reins\//),
  'installation.yaml': () => exampleWith(/^compute: kubernetes/m),
};

test.each(written.filter(({ line }) => !ONLY_PARSED.test(line)))('reins $line', async ({ line, args }) => {
  const files = Object.entries(FILES).filter(([name]) => name === 'agent.hcl' || args.includes(name));
  const space = new Workspace(Object.fromEntries(files.map(([name, text]) => [name, text()])));
  const { status, stdout, stderr } = await (FOR_A_PERSON.test(line)
    ? space.reinsAtTerminal(args, 'y\n')
    : space.reins(args));
  const [, says = ''] = REFUSED.find(([command]) => command.test(line)) ?? [];
  expect([status, stdout + stderr]).toEqual([says ? 1 : 0, expect.stringContaining(says)]);
});

test.each([
  [/\| reins check/, /git.force-push.*"decision":"block"/s],
  [/cd ~\/.config\/reins/, /Admitted: openclaw/],
])('the script with %s runs as it stands', async (pattern, output) => {
  const { project, env } = new Workspace();
  const script = `reins() { ${REINS.map(quoteForShell).join(' ')} "$@"; }\n${exampleWith(pattern)}`;
  expect((await run(['bash', '-c', script], { cwd: project, env })).stdout).toMatch(output);
});
