import type { Environment } from '../../engine/call.ts';
import type { ScriptedCall } from './model-dialects.ts';

/** How to have a real agent take one turn against the scripted model, with no key and no cost. */
export interface Rehearsal {
  /** The agent will not run without the user's own account, so it keeps their HOME and talks to their model. */
  readonly needsAccount?: boolean;
  stage(setting: Setting): Stage | Promise<Stage>;
  /** The call by which the model runs a shell command. */
  shell(command: string): ScriptedCall;
}

export interface Setting {
  /** A fresh, empty HOME. */
  readonly home: string;
  /** Where the agent starts. */
  readonly project: string;
  /** Such as `http://127.0.0.1:4000`, with no path. */
  readonly modelUrl: string;
  readonly prompt: string;
}

export interface Stage {
  /** Written under `home`, by relative path. */
  readonly files?: Readonly<Record<string, string>>;
  /** One of those files, by its whole path, which needs `reins trust` before the agent starts. */
  readonly trust?: string;
  /** Beside HOME and PATH, the agent's whole environment. */
  readonly env: Environment;
  /** For one turn without a terminal, in which the shell and file tools need no approval. */
  readonly args: readonly string[];
  /** For an agent that is a server: sends the turn once it is up. The agent is ended when this settles. */
  drive?(signal: AbortSignal): Promise<void>;
}
