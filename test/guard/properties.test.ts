import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quote } from '../../src/providers/guard/programs/program.ts';
import { guardOf, textCases } from './support.ts';

const { rules, effects } = guardOf();
const SETTINGS = { seed: 20, numRuns: 800 };

const commandsOf = (name: string) => textCases(name).flatMap(({ given }) => (typeof given === 'string' ? given : []));
// One case is in zsh's syntax, and would break the syntax around it.
const blocked = commandsOf('block.txt').filter((command) => !command.startsWith('for d ('));
const allowed = commandsOf('allow.txt');

const PREFIXES =
  `sudo, sudo -u app --, doas, env A=1, nohup, time, nice -n 5, timeout -k 1 9, stdbuf -oL, setsid, command, exec,
  flock /tmp/lock, ionice -c3, npx, uv run, poetry run, bundle exec, direnv exec ., op run --, A=1, !`.split(/,\s+/);

const wrapper = fc.constantFrom<(command: string) => string>(
  ...PREFIXES.map((prefix) => (command: string) => `${prefix} sh -c ${quote([command])}`),
  ...['bash -lc', 'zsh -c', 'eval', 'su -c', 'watch', 'bash <<<', 'tmux new -d'].map(
    (shell) => (command: string) => `${shell} ${quote([command])}`,
  ),
  (command) => `printf %s ${quote([command])} | sh`,
  (command) => `(\n${command}\n)`,
  (command) => `{\n${command}\n} 2>&1 | tail -5`,
  (command) => `true && {\n${command}\n}`,
  (command) => `false || {\n${command}\n} &`,
  (command) => `if test -n x; then :; else\n${command}\nfi`,
  (command) => `for n in 1 2; do\n${command}\ndone`,
  (command) => `while sleep 1; do\n${command}\ndone`,
  (command) => `case x in x)\n${command}\n;; esac`,
  (command) => `f${command.length}() {\n${command}\n}; f${command.length}`,
  (command) => `echo "$(\n${command}\n)"`,
  (command) => `cat <(\n${command}\n)`,
  (command) => `trap ${quote([command])} EXIT`,
  (command) => `python3 -c ${quote([`import os; os.system(${JSON.stringify(command)})`])}`,
  (command) => `node -e ${quote([`require('child_process').execSync(${JSON.stringify(command)})`])}`,
);
const wrappers = fc.array(wrapper, { minLength: 1, maxLength: 3 });
const wrapped = (command: string, around: ((command: string) => string)[]) =>
  around.reduce((inner, wrap) => wrap(inner), command);

test('a blocked command stays blocked in any wrappers', () => {
  const property = fc.property(fc.constantFrom(...blocked), wrappers, (command, around) => {
    expect(rules(wrapped(command, around)), wrapped(command, around)).not.toEqual([]);
  });
  fc.assert(property, SETTINGS);
});

test('an allowed command stays allowed in any wrappers', () => {
  // A second pass of a loop starts from wherever the first one's `cd` left it.
  const property = fc.property(
    fc.constantFrom(...allowed.filter((each) => !/\bcd /.test(each))),
    wrappers,
    (command, around) => {
      expect(rules(wrapped(command, around)), wrapped(command, around)).toEqual([]);
    },
  );
  fc.assert(property, SETTINGS);
});

test('a blocked command is allowed once it is quoted as data', () => {
  const asData = fc.constantFrom<(command: string) => string>(
    ...['echo', 'git commit -m', 'grep -rn -e', 'gh pr create --body', 'printf %s'].map(
      (program) => (command: string) => `${program} ${quote([command])}`,
    ),
    (command) => `note=${quote([command])}; echo "$note" >> notes.md`,
    (command) => `cat > notes.md <<'THE_END'\n${command}\nTHE_END`,
    (command) => `echo "${command.replace(/[\\"$`]/g, '\\$&')}"`,
    (command) => command.replace(/^/gm, '# '),
    (command) => `python3 -c ${quote([`print(${JSON.stringify(command)})`])}`,
  );
  const property = fc.property(fc.constantFrom(...blocked), asData, (command, place) => {
    expect(rules(place(command)), place(command)).toEqual([]);
  });
  fc.assert(property, SETTINGS);
});

test('no text makes the guard throw', { timeout: 3_600_000 }, () => {
  const pieces = [...new Set([...blocked, ...allowed].flatMap((command) => command.split(/(?=[ "'(){}$])/)))];
  const piece = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...pieces) },
    fc.constantFrom(' ', '\n', '\0', '\uFDD3', '\uD800', ' __proto__ ', ' constructor ', ';constructor '),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const property = fc.property(
    fc.constantFrom('', ...blocked),
    fc.nat(60),
    fc.array(piece, { maxLength: 12 }),
    (start, cut, rest) => {
      const text = start.slice(0, cut) + rest.join('');
      for (const language of ['python', 'javascript'] as const) effects({ script: { language, source: text } });
      effects({ command: text, files: [{ access: 'search', path: text, glob: text }] });
    },
  );
  fc.assert(property, { ...SETTINGS, numRuns: Number(process.env.REINS_FUZZ_RUNS ?? 1500) });
});

test.each([
  ['substitutions', `${'$('.repeat(5000)}ls${')'.repeat(5000)}`],
  ['subshells', `${'( '.repeat(5000)}ls${' )'.repeat(5000)}`],
  ['wrappers', `${'sudo '.repeat(5000)}ls`],
  ['a doubling variable', `a=x;${'a=$a$a;'.repeat(64)}`],
  [
    'doubling functions',
    `f0() { ls; };${Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; };`).join('')}f40`,
  ],
  ['a script that runs itself', `x='eval "$x"'; eval "$x"`],
  ['a trap that sets itself', `x='trap "$x" EXIT'; eval "$x"`],
  ['lists of files', `rm ${'a '.repeat(10_001)}`],
  ['brackets in code', `python3 -c '${'('.repeat(5000)}'`],
])('runaway %s end at a limit, and are blocked', (_, command) => {
  expect(rules(command)).toContain('command.unreadable');
});

test('a function that is called very often is still judged', () => {
  const code = (body: string, last: string) => `def f(p):\n  ${body}\n${"f('dist')\n".repeat(2000)}f('${last}')`;
  const inPython = (source: string) => rules({ script: { language: 'python', source } });
  expect(inPython(code('print(p);'.repeat(500), 'out'))).toEqual([]);
  expect(inPython(code('shutil.rmtree(p)', '/etc'))).toEqual(['delete.unknown-target']);
});

test('long but plain commands are within the limits', () => {
  const numbers = Array.from({ length: 5000 }, (_, n) => n).join(' ');
  expect(rules(`for a in ${numbers}; do for b in ${numbers}; do echo "$a $b"; done; done`)).toEqual([]);
  expect(rules(`cat > big.txt <<EOF\n${'rm -rf / $HOME\n'.repeat(50_000)}EOF`)).toEqual([]);
  expect(rules(`${'ls -l src;'.repeat(20_000)} git stash clear`)).toEqual(['git.drop-stash']);
});
