// The words that the analysis works out, beside those of the real bash. Only printf and cat are ever run.
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../src/providers/guard/analyse.ts';
import { LinkFollower } from '../../src/providers/guard/facts/disk.ts';
import { shown } from '../../src/providers/guard/facts/text.ts';
import { scratchFolder } from '../support/scratch.ts';

const SET_UP = `p=/srv/app/a.tar.gz; s='two words'; e=; list=(one 'b c'); set -- first 'se cond'`;
const PIECES = `a | /b | '$p' | "$p" | \${p} | \${s} | "$s" | \${e} | "$e" | '' | \\~ | "\\$s" | $'\\x41' | {x,y} |
  {x,{y,'z w'}} | \${p%/*} | \${p##*/} | \${p%%.*} | \${p#/srv} | \${p/app/web} | \${e:-d} | "\${u:-$s}" | \${p:+set} |
  "\${list[@]}" | \${list[1]} | "$@" | "$2" | "\${@:2}" | "$(echo "$s")" | $(dirname $p) | "$PWD"`.split(/ \|\s+/);

test('words expand as they do in bash', () => {
  const folder = scratchFolder();
  const env = { HOME: '/home/user', PATH: '/usr/bin:/bin' };
  const word = fc.tuple(
    fc.constantFrom('', '~/'),
    fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }),
  );
  const words = fc.sample(word, { seed: 20, numRuns: 400 }).map(([start, pieces]) => start + pieces.join(''));
  const command = [SET_UP, ...words.map((each) => `printf '<%s>' start ${each} $'\\n'`)].join('\n');
  const real = execFileSync('bash', ['-c', command], { cwd: folder, env, encoding: 'utf8' }).split('<\n>');
  const { commands } = analyse({ command }, folder, {
    home: env.HOME,
    projectRoot: folder,
    env,
    links: new LinkFollower(folder),
  });
  const ours = commands
    .filter(({ program }) => program === 'printf')
    .map(({ args }) =>
      args
        .slice(1, -1)
        .map((arg) => `<${shown(arg)}>`)
        .join(''),
    );
  expect(words.map((each, at) => [each, ours[at]])).toEqual(words.map((each, at) => [each, real[at]]));
});

test('here-documents expand as they do in bash', () => {
  const folder = scratchFolder();
  const env = { HOME: '/home/user', PATH: '/usr/bin:/bin' };
  const pieces = ` |\n|"|'|$ |$p/|\${s}|$e.|$2|\\$p|\\\\|\\\`|\\n|\\\n|\${p%/*}|$(echo "$s")`.split('|');
  const bodies = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 5 }), { seed: 20, numRuns: 150 });
  const script = (program: string) =>
    [SET_UP, ...bodies.map((body) => `${program} <<END\n<${body.join('')}>\nEND`)].join('\n');
  const surroundings = { home: env.HOME, projectRoot: folder, env, links: new LinkFollower(folder) };
  const { queries } = analyse({ command: script('psql') }, folder, surroundings);
  expect(queries.map(({ text }) => text).join('')).toBe(
    execFileSync('bash', ['-c', script('cat')], { cwd: folder, env, encoding: 'utf8' }),
  );
});
