import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface UserFolders {
  /** Holds the user's own aw.yaml. */
  readonly config: string;
  /** Holds trust, and the daemon's state where `state_dir` is `auto`. */
  readonly state: string;
  /** Holds downloaded providers. */
  readonly cache: string;
}

const ifAbsolute = (path: string | undefined) => (path && isAbsolute(path) ? path : undefined);

/** Reins's folders by the XDG rules, which call a relative path invalid. They need not exist. */
export function userFolders(env: Variables): UserFolders {
  const folder = (variable: string, usual: string) =>
    join(ifAbsolute(env[variable]) ?? join(ifAbsolute(env.HOME) ?? homedir(), usual), 'reins');
  return {
    config: folder('XDG_CONFIG_HOME', '.config'),
    state: folder('XDG_STATE_HOME', '.local/state'),
    cache: folder('XDG_CACHE_HOME', '.cache'),
  };
}
