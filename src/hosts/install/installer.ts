import type { LaunchRequest, Place } from '../host.ts';

/** Where a host's permanent hooks go. Both methods only work things out, and change nothing. */
export interface Installer {
  /** For this user, on the `installed` route. */
  forUser(request: InstallRequest): Installation;
  /**
   * In the project's own settings, for a team to commit, on the `printed` route. `relay` then holds commands
   * that name nothing of this machine. Absent where the host reads no command hooks from a project.
   */
  forProject?(request: Omit<InstallRequest, 'folder'>): readonly FileEdit[];
}

export interface InstallRequest extends Place {
  /** The standing door's folder. It outlives upgrades, so settings may name it. */
  readonly folder: string;
  readonly relay: LaunchRequest['relay'];
}

export interface Installation {
  /** Written under `folder`, by relative path. */
  readonly files?: Readonly<Record<string, string>>;
  readonly edits: readonly FileEdit[];
}

/** A change to one of the user's files. Both ways keep everything else in it, and throw a Refusal if it does not parse. */
export interface FileEdit {
  /** Absolute. */
  readonly file: string;
  /** The text with Reins's part in it, in the place of any earlier one. Applied twice, it changes nothing more. */
  add(text: string | undefined): string;
  /** The text without Reins's part. Undefined removes the file. */
  remove(text: string): string | undefined;
}

/** A file that is all Reins's own. */
export function ownFile(file: string, text: string): FileEdit {
  return { file, add: () => text, remove: () => undefined };
}
