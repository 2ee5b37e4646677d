import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { HOOKS_OFF, optionWords, RUNS_ELSEWHERE, refuseOptions, refuseVariables, wouldEscape } from '../launching.ts';
import { parseSettings } from '../settings-file.ts';
import { LOCK, LOCKED_AGENTS } from './lock.ts';
import { loaderText, pluginFiles } from './plugin-files.ts';

/** Before it loads plugins, opencode may install packages for them. */
const PROOF_MS = 120_000;

const OPENS_API = "opens opencode's HTTP API, through which a client can run tools without any hooks";

const REFUSED_OPTIONS = {
  '--pure': HOOKS_OFF,
  '--attach': RUNS_ELSEWHERE,
  '--port': OPENS_API,
  '--hostname': OPENS_API,
  '--mdns': OPENS_API,
};
const REFUSED_COMMANDS: Readonly<Record<string, string>> = { attach: RUNS_ELSEWHERE, serve: OPENS_API, web: OPENS_API };

/** These load plugins only when a client first asks for a project, or never. */
const WAITING_COMMANDS = ['acp', 'auth', 'providers', 'console', 'mcp', 'agent', 'db', 'upgrade', 'github'];
const COMMANDS = ['run', ...Object.keys(REFUSED_COMMANDS), ...WAITING_COMMANDS];

/** The last rule that matches wins. One word in the place of the rules stands for every tool. */
function locked(owner: Json | undefined): JsonObject {
  const { permission } = asObject(owner);
  const rules = typeof permission === 'string' ? { '*': permission } : asObject(permission);
  return { ...asObject(owner), permission: { ...rules, [LOCK]: 'deny' } };
}

export function prepareLaunch({ argv, args, env, folder, events }: LaunchRequest): Launch {
  const words = [...argv.slice(1), ...args];
  refuseOptions(words, REFUSED_OPTIONS);
  refuseVariables(env, ['OPENCODE_PURE']);
  const command = optionWords(words).find((word) => COMMANDS.includes(word));
  const consequence = command && REFUSED_COMMANDS[command];
  if (consequence) throw wouldEscape(`\`${command}\``, consequence);

  const given = parseSettings(env.OPENCODE_CONFIG_CONTENT ?? '', 'OPENCODE_CONFIG_CONTENT');
  const agents = asObject(given.agent);
  const config = {
    ...locked(given),
    agent: { ...agents, ...Object.fromEntries(LOCKED_AGENTS.map((name) => [name, locked(agents[name])])) },
    // Plugins run in the order of their sources, and this variable comes after the user's and the project's files.
    plugin: [given.plugin ?? [], pathToFileURL(join(folder, 'loader.js')).href].flat(),
  };
  const settings = { folder, launched: true, observesModel: events.has('model.before_request') };
  return {
    argv: [...argv, ...args],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) },
    files: { 'loader.js': loaderText(settings), ...pluginFiles(settings) },
    proofWithinMs: command === undefined || command === 'run' ? PROOF_MS : undefined,
  };
}
