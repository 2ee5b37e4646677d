// Where OpenClaw keeps its state and its config.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Place } from '../host.ts';

export interface Locations {
  readonly stateDir: string;
  /** It may not exist. */
  readonly configFile: string;
}

const CONFIG_NAME = 'openclaw.json';

/** `profile` is the one named on the command line. It replaces what the environment inherited from another. */
export function locate({ directory, env }: Place, profile?: string): Locations {
  const given = (name: string, home: string) => {
    const path = env[name]?.trim().replace(/^~(?=\/|$)/, () => home);
    return path ? resolve(directory, path) : undefined;
  };
  const ownHome = env.HOME ?? homedir();
  const home = given('OPENCLAW_HOME', ownHome) ?? ownHome;
  const folderOf = (name?: string) =>
    join(home, name && name.toLowerCase() !== 'default' ? `.openclaw-${name}` : '.openclaw');
  let [stateDir, configFile] = [given('OPENCLAW_STATE_DIR', home), given('OPENCLAW_CONFIG_PATH', home)];
  const inherited = folderOf(env.OPENCLAW_PROFILE?.trim());
  if (profile && (stateDir ?? inherited) === inherited) {
    stateDir = folderOf(profile);
    if (configFile === join(inherited, CONFIG_NAME)) configFile = undefined;
  }
  stateDir ??= [folderOf(), join(home, '.clawdbot')].find(existsSync) ?? folderOf();
  const usual = join(stateDir, CONFIG_NAME);
  return { stateDir, configFile: configFile ?? [usual, join(stateDir, 'clawdbot.json')].find(existsSync) ?? usual };
}

export function hookSettings(place: Place): string[] {
  const { stateDir, configFile } = locate(place);
  return [configFile, join(stateDir, 'extensions')];
}
