import { join } from 'node:path';
import { asObject, type JsonObject } from '../../engine/json.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import {
  HOOKS_OFF,
  hostAsset,
  optionWords,
  RUNS_ELSEWHERE,
  refuseOptions,
  takeOption,
  wouldEscape,
} from '../launching.ts';
import { givenSettings } from '../settings-file.ts';
import { HOOK_TIMEOUT_MS } from '../support.ts';
import { DISABLING_VARIABLES, refuseDisabledHooks } from './settings.ts';

const REFUSED_OPTIONS = {
  '--bare': HOOKS_OFF,
  '--safe-mode': HOOKS_OFF,
  '--bg': RUNS_ELSEWHERE,
  '--background': RUNS_ELSEWHERE,
  '--cloud': RUNS_ELSEWHERE,
  '--desktop': RUNS_ELSEWHERE,
  '--environment': RUNS_ELSEWHERE,
  '--tmux': RUNS_ELSEWHERE,
};
const REFUSED_COMMANDS = ['agents', 'attach', 'respawn', 'remote-control', 'ultrareview'];

const HEADLESS_PROOF_MS = 60_000;

/** The plugin folder that holds the in-process module, by path under a door's folder. */
export function pluginFiles(observesModel: boolean): Record<string, string> {
  const manifest = { name: 'reins', version: '1.0.0', description: 'Enforces the Reins policy on every tool call.' };
  return {
    'plugin/.claude-plugin/plugin.json': JSON.stringify(manifest),
    'plugin/hooks/hooks.json': JSON.stringify({ modules: ['./module.mjs'] }),
    'plugin/hooks/module.mjs': hostAsset('claude/module.plugin.js'),
    ...(observesModel && { 'plugin/observe-model': '' }),
  };
}

/** One entry of a settings file's hook table. Without `onFailure` a hook that fails lets the call through. */
export function hookEntry(command: string, closed = true): JsonObject {
  return {
    hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_MS / 1000, onFailure: closed ? 'block' : undefined }],
  };
}

export function prepareLaunch(request: LaunchRequest): Launch {
  const { folder, directory, relay, interactive } = request;
  const [program, ...fixedArgs] = request.argv;
  const words = [...fixedArgs, ...request.args];
  refuseOptions(words, REFUSED_OPTIONS);
  const prints = optionWords(words).some((word) => /^(--print|-[a-z]*p[a-z]*)$/.test(word));
  // Options may stand before a command. After --print, such a word is the prompt.
  const candidates = prints ? [words[0], request.args[0]] : optionWords(words);
  const command = REFUSED_COMMANDS.find((name) => candidates.includes(name));
  if (command) throw wouldEscape(command, RUNS_ELSEWHERE);

  // Only the last --settings counts, so the user's are folded into ours.
  const [fixed, passed] = [takeOption(fixedArgs, '--settings'), takeOption(request.args, '--settings')];
  const given = givenSettings([...fixed.values, ...passed.values].at(-1), directory);
  refuseDisabledHooks(request, given);
  const hooks = asObject(given.hooks);
  const settings = {
    ...given,
    // Pinned, so that no file that the agent writes can switch the hooks off.
    disableAllHooks: false,
    enabledPlugins: { ...asObject(given.enabledPlugins), 'reins@inline': true },
    env: { ...asObject(given.env), ...Object.fromEntries(DISABLING_VARIABLES.map((name) => [name, ''])) },
    hooks: { ...hooks, UserPromptSubmit: [hooks.UserPromptSubmit ?? [], hookEntry(relay.closed)].flat() },
  };

  // After the policy's own words, which may be a wrapper's, and before any `--`.
  const at = optionWords(fixed.rest).length;
  const ours = [`--settings=${join(folder, 'settings.json')}`, `--plugin-dir=${join(folder, 'plugin')}`];
  return {
    argv: [program, ...fixed.rest.toSpliced(at, 0, ...ours), ...passed.rest],
    files: { 'settings.json': JSON.stringify(settings), ...pluginFiles(request.events.has('model.before_request')) },
    proofWithinMs: prints || !interactive ? HEADLESS_PROOF_MS : undefined,
  };
}
