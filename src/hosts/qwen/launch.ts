import { join, relative } from 'node:path';
import { asObject } from '../../engine/json.ts';
import { hookLists } from '../command-hooks.ts';
import { hostWords, interlocked, readSettings, refuseSandbox } from '../gemini/family.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, RUNS_ELSEWHERE, refuseOptions, refuseVariables, wouldEscape } from '../launching.ts';
import { parseSettings, readTextIfPresent } from '../settings-file.ts';
import { qwenTable } from './hooks.ts';
import { settingsFiles, systemFiles, userFolder } from './settings.ts';

const OTHER_TOOL_PATH = "runs tools by a path on which a failed call's output cannot be changed";
const REFUSED_OPTIONS = {
  '--bare': HOOKS_OFF,
  '--safe-mode': HOOKS_OFF,
  '--safeMode': HOOKS_OFF,
  '--acp': OTHER_TOOL_PATH,
  '--experimental-acp': OTHER_TOOL_PATH,
  '--experimentalAcp': OTHER_TOOL_PATH,
};
const REFUSED_COMMANDS = ['serve', 'channel'];
/** These open no session of their own, so no hook need report. */
const OTHER_COMMANDS = /^(auth|board|extensions|hooks?|mcp|review|sandbox|sessions|update)$/;

/** What `--bare` and `--safe-mode` set. */
const DISABLING_VARIABLES = ['QWEN_CODE_SIMPLE', 'QWEN_CODE_SAFE_MODE'];

export function prepareLaunch(request: LaunchRequest): Launch {
  const words = hostWords(request, 'qwen');
  refuseEscapes(request, words);

  // The system's settings outrank all others, so ours are a copy of them with the hooks added and pinned on.
  const system = systemFiles(request);
  const given = parseSettings(readTextIfPresent(system.settings) ?? '', system.settings);
  const settings = {
    ...given,
    disableAllHooks: false,
    // A speculative turn reads and edits files without any hook.
    ui: { ...asObject(given.ui), enableSpeculation: false },
    hooks: hookLists(qwenTable(request.relay), given.hooks),
  };
  const launch: Launch = {
    argv: [...request.argv, ...request.args],
    env: {
      QWEN_CODE_SYSTEM_SETTINGS_PATH: join(request.folder, 'settings.json'),
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: system.defaults,
      // A `.env` file cannot set a variable that already has a value.
      ...Object.fromEntries(DISABLING_VARIABLES.map((name) => [name, '0'])),
    },
    files: { 'settings.json': JSON.stringify(settings) },
  };
  return interlocked(launch, request, words, OTHER_COMMANDS);
}

function refuseEscapes(request: LaunchRequest, words: readonly string[]): void {
  refuseOptions(words, REFUSED_OPTIONS);
  const command = REFUSED_COMMANDS.find((name) => name === words[0] || name === request.args[0]);
  if (command) throw wouldEscape(command, RUNS_ELSEWHERE);
  refuseVariables(request.env, DISABLING_VARIABLES);
  if (!relative(join(userFolder(request), 'ssh-workspaces'), request.directory).startsWith('..')) {
    throw wouldEscape('An SSH workspace', HOOKS_OFF, { remedy: 'Run Reins on the other machine.' });
  }

  // The pin would also bring back the hooks that the user has turned off.
  const settings = readSettings(settingsFiles(request));
  const deciding = settings.findLast((each) => each.settings.disableAllHooks !== undefined);
  if (deciding?.settings.disableAllHooks) throw wouldEscape('disableAllHooks', HOOKS_OFF, { file: deciding.file });
  refuseSandbox(request, {
    words,
    settings,
    variable: 'QWEN_SANDBOX',
    userFolder: userFolder(request),
    folderName: '.qwen',
  });
}
