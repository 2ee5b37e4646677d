// Real Tabs at a real terminal. Its PATH has only `ls`, for fish, and a `reins` that notes each start.
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/process/installation.ts';
import { quoteForShell } from '../../src/process/quote.ts';
import { reins, run } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';

const debian = (path: string) => packageFile(`test/real/programs/debian/${path}`);
const LIBRARIES = debian(`usr/lib/${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`);

/** What is typed, and the arguments that it must come to. */
const LINES: [string, string][] = [
  ['vali\t', 'validate'],
  ['fle\trollb\t', 'fleet|rollback'],
  ['run cla\t', 'run|claude'],
  ['run --conf\tmy\tgem\t', 'run|--config|my policy.yaml|gemini'],
  ['run claude -- my\t', 'run|claude|--|my policy.yaml'],
  ['validate --json --compute ku\tone my\t', 'validate|--json|--compute|kubernetes|one|my policy.yaml'],
  ['validate --compute=do\t', 'validate|--compute=docker'],
  ['validate --compute=ssh --sa\t', 'validate|--compute=ssh|--sarif'],
  ['fleet get -n apply --json rev\t', 'fleet|get|-n|apply|--json|revisions'],
  ['fleet apply -f my\t', 'fleet|apply|-f|my policy.yaml'],
  ['fleet serve --data da\t', 'fleet|serve|--data|data'],
  ['audit --tool show ver\t', 'audit|--tool|show|verify'],
  ['doctor codex hermes opencl\t--no-p\t', 'doctor|codex|hermes|openclaw|--no-probe'],
  ['completion fi\t', 'completion|fish'],
  // Neither what is hidden, nor a file where none fits.
  ['fleet superv\t', 'fleet|superv'],
  ['prepare-h\t', 'prepare-h'],
  ['pause my\t', 'pause|my'],
];

const NOTE = `#!/bin/sh\n{ printf '%s|' "$@"; echo; } >>~/noted`;
const ZSH = `module_path=(${LIBRARIES}/zsh/*(/)); fpath=(~/functions ${debian('usr/share/zsh/functions')}/**/*(/))
autoload -U compinit; compinit -u -D`;

test.each([
  ['bash', 'script', ['/bin/bash', '--rcfile', '../.bashrc'], { '.bashrc': '. ~/script' }],
  ['zsh', 'script', [debian('bin/zsh'), '-d'], { '.zshrc': `${ZSH}; . ~/script` }],
  ['zsh', 'functions/_reins', [debian('bin/zsh'), '-d'], { '.zshrc': ZSH }],
  [
    'fish',
    '.config/fish/completions/reins.fish',
    [debian('usr/bin/fish'), '--private'],
    {
      '.config/fish/config.fish': `set fish_complete_path ~/.config/fish/completions
set fish_function_path ${debian('usr/share/fish/functions')}
function fish_prompt; end; set fish_autosuggestion_enabled 0`,
    },
  ],
])('%s completes verbs, flags and values from %s', async (shell, file, argv, files) => {
  const { stdout: script } = await reins(['completion', shell], { cwd: scratchFolder() });
  const home = scratchFolder({
    ...files,
    [file]: script,
    'bin/reins': NOTE,
    'work/my policy.yaml': '',
    'work/data/a': '',
    'work/dart': '',
  });
  chmodSync(join(home, 'bin/reins'), 0o755);
  symlinkSync('/bin/ls', join(home, 'bin/ls'));
  // Or fish would start to make completions from every manual page.
  mkdirSync(join(home, '.local/share/fish/generated_completions'), { recursive: true });
  const command = ['/usr/bin/env', `PATH=${home}/bin`, ...argv].map(quoteForShell).join(' ');
  await run(['script', '-qec', command, '/dev/null'], {
    cwd: join(home, 'work'),
    env: { HOME: home, TERM: 'xterm', LD_LIBRARY_PATH: LIBRARIES },
    input: `${LINES.map(([typed]) => `reins ${typed}\n`).join('')}exit\n`,
  });
  const noted = readFileSync(join(home, 'noted'), 'utf8').replace(/\/?\|$/gm, '');
  expect(noted.trim().split('\n')).toEqual(LINES.map(([, args]) => args));
});
