// Gemini CLI has no option for one launch's hooks, and a home of our own would cut it off from the user's sign-in and
// sessions, since it saves a file by replacing it. So the hooks come as an extension, linked in while the launch lasts.
import { basename, join } from 'node:path';
import { asObject } from '../../engine/json.ts';
import { hooksFor } from '../command-hooks.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, optionWords, refuseOptions, wouldEscape } from '../launching.ts';
import { hasOption, hostWords, interlocked, readSettings, refuseSandbox, type SettingsFile } from './family.ts';
import { extensionFiles, GEMINI_HOOKS, geminiTable } from './hooks.ts';
import { extensionsFolder, settingsFiles, userFolder } from './settings.ts';

const NO_TOOL_HOOKS = 'runs tools without their hooks';
const REFUSED_OPTIONS = {
  '--acp': NO_TOOL_HOOKS,
  '--experimental-acp': NO_TOOL_HOOKS,
  '--experimentalAcp': NO_TOOL_HOOKS,
};
/** These open no session, so no hook ever reports. */
const OTHER_COMMANDS = /^(mcp|extensions?|skills?|hooks?|gemma|models)$/;

/** Tells this launch's Gemini CLI from another that starts meanwhile. With this prefix, a hook always gets the variable. */
const LAUNCH_VARIABLE = 'GEMINI_CLI_REINS_LAUNCH';

export function prepareLaunch(request: LaunchRequest): Launch {
  const words = hostWords(request, 'gemini');
  const settings = readSettings(settingsFiles(request));
  refuseOptions(words, REFUSED_OPTIONS);
  refuseDisabledHooks(settings);
  refuseSandbox(request, {
    words,
    settings,
    variable: 'GEMINI_SANDBOX',
    userFolder: userFolder(request),
    folderName: '.gemini',
  });

  const id = basename(request.folder);
  const name = `reins-${id}`;
  const onlyHere = (command: string) => `[ "$${LAUNCH_VARIABLE}" = ${id} ] || exit 0; ${command}`;
  const relay = { closed: onlyHere(request.relay.closed), open: onlyHere(request.relay.open) };
  const files = extensionFiles(name, geminiTable(name, relay, hooksFor(GEMINI_HOOKS, request.events)));

  const [program, ...rest] = [...request.argv, ...request.args] as const;
  const chosen = hasOption(words, '--extensions', 'e') ? [`--extensions=${name}`] : [];
  const launch: Launch = {
    argv: [program, ...rest.toSpliced(optionWords(rest).length, 0, ...chosen)],
    env: { [LAUNCH_VARIABLE]: id },
    files: Object.fromEntries(Object.entries(files).map(([path, text]) => [`extension/${path}`, text])),
    // Extensions' hooks run after all others, in the order of their folders' names. So ours sees the final input.
    links: { [join(extensionsFolder(request), `~${name}`)]: 'extension' },
  };
  return interlocked(launch, request, words, OTHER_COMMANDS);
}

/** Which file wins depends on trust and on ownership, so a switch in any of them counts. */
function refuseDisabledHooks(files: readonly SettingsFile[]): void {
  for (const { file, settings } of files) {
    const { enabled = true } = asObject(settings.hooksConfig);
    if (enabled !== true) throw wouldEscape('hooksConfig.enabled', HOOKS_OFF, { file });
    if (asObject(asObject(settings.tools).shell).backgroundCompletionBehavior === 'inject') {
      const consequence = "sends a background command's output to the model past the hooks";
      throw wouldEscape('tools.shell.backgroundCompletionBehavior', consequence, { file });
    }
    const { allowedExtensions } = asObject(settings.security);
    if (Array.isArray(allowedExtensions) && allowedExtensions.length > 0) {
      const remedy = 'Remove it, or use `reins install gemini` and start Gemini CLI by its own name.';
      throw wouldEscape('security.allowedExtensions', "shuts out Reins's extension", { file, remedy });
    }
  }
}
