// What Qwen Code, which began as a fork of Gemini CLI, still has in common with it.
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { asObject, asText, isObject, type Json, type JsonObject } from '../../engine/json.ts';
import { plainText } from '../command-hooks.ts';
import type { Launch, LaunchRequest, Place } from '../host.ts';
import { hostAsset, optionWords, wouldEscape } from '../launching.ts';
import { INTERLOCK_FILE, preloadingInterlock } from '../preload.ts';
import { peekAtSettings } from '../settings-file.ts';

/** What the model reads of a tool's result. The rest, such as an edit's diff, is only for the screen. */
export function modelText(result: Json | undefined): string {
  const { llmContent, error } = asObject(result);
  const parts = [llmContent ?? [], asText(error) ?? asText(asObject(error).message) ?? []].flat();
  return plainText([...new Set(parts)]);
}

/** The options and operands that the host itself gets, without those of a wrapper before it. */
export function hostWords({ argv, args }: LaunchRequest, program: string): readonly string[] {
  const named = argv.findIndex((word) => basename(word).startsWith(program));
  return optionWords([...argv.slice(Math.max(named, 0) + 1), ...args]);
}

/** Whether the option is given, by its name or by its letter, which may stand in a cluster. */
export function hasOption(words: readonly string[], name: string, letter: string): boolean {
  const spelling = new RegExp(`^(${name}|-[a-z]*${letter}[a-z]*)(=|$)`);
  return words.some((word) => spelling.test(word));
}

const PROOF_MS = 60_000;

/**
 * Adds the interlock, which lets no model's reply in before a hook has run. The timers are for a wrapper that drops
 * NODE_OPTIONS. `otherCommands` open no session, so no hook reports.
 */
export function interlocked(
  launch: Launch,
  request: LaunchRequest,
  words: readonly string[],
  otherCommands: RegExp,
): Launch {
  const headless = !request.interactive || hasOption(words, '--prompt', 'p');
  // At a terminal, a sign-in may come before the first hook.
  const timer = headless ? { proofWithinMs: PROOF_MS } : { interlockWithinMs: PROOF_MS };
  return {
    ...launch,
    env: { ...launch.env, ...preloadingInterlock(request.env, request.folder) },
    files: { ...launch.files, [INTERLOCK_FILE]: hostAsset('gemini/interlock.plugin.js') },
    ...(!otherCommands.test(words[0] ?? '') && timer),
  };
}

export interface SettingsFile {
  readonly file: string;
  readonly settings: JsonObject;
}

export const readSettings = (files: readonly string[]): SettingsFile[] =>
  files.map((file) => ({ file, settings: peekAtSettings(file) }));

export interface SandboxSwitches {
  readonly words: readonly string[];
  readonly variable: string;
  readonly settings: readonly SettingsFile[];
  /** The host's folder for this user, and the name of its folder in a project. */
  readonly userFolder: string;
  readonly folderName: string;
}

const isOn = (value: Json | undefined) => !/^(|0|false)$/i.test(String(value ?? '').trim());

/** Throws if the host would start itself again in a sandbox. Pinning that off would take a protection from the user. */
export function refuseSandbox(place: Place, switches: SandboxSwitches): void {
  const { words, variable, settings } = switches;
  const consequence = "moves the agent into a sandbox, where Reins's hooks cannot run";
  const given = place.env[variable];
  if (isOn(given)) throw wouldEscape(variable, consequence);
  // The variable decides, whatever else asks for a sandbox.
  if (given?.trim()) return;
  if (
    hasOption(
      words.filter((word) => !word.endsWith('=false')),
      '--sandbox',
      's',
    )
  )
    throw wouldEscape('--sandbox', consequence);
  const remedy = `Remove it, or set ${variable}=false for this launch.`;
  for (const { file, settings: each } of settings) {
    const { sandbox } = asObject(each.tools);
    if (isOn(isObject(sandbox) ? sandbox.enabled : sandbox))
      throw wouldEscape('tools.sandbox', consequence, { file, remedy });
  }
  const file = envFiles(place, switches).find((each) => isOn(variablesIn(each)[variable]));
  if (file) throw wouldEscape(variable, consequence, { file, remedy });
}

/** Each file from which the host might take variables. */
function envFiles({ directory, env }: Place, { userFolder, folderName }: SandboxSwitches): string[] {
  const upward = (folder: string): string[] =>
    folder === dirname(folder) ? [folder] : [folder, ...upward(dirname(folder))];
  const folders = [...upward(directory), env.HOME ?? homedir()];
  return [...folders.flatMap((folder) => [join(folder, folderName), folder]), userFolder].map((folder) =>
    join(folder, '.env'),
  );
}

function variablesIn(file: string): Readonly<Record<string, string | undefined>> {
  try {
    // A `.env` may also be a Python environment, or a password manager's pipe.
    return statSync(file).isFile() ? { ...parseEnv(new TextDecoder().decode(readFileSync(file))) } : {};
  } catch {
    // What cannot be read here, the host cannot read either.
    return {};
  }
}
