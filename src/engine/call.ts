import type { Path } from '../diagnostics/diagnostic.ts';
import type { Json, JsonObject } from './json.ts';
import type { Adapter, EventName, PortableTool } from './vocabulary.ts';

export type Environment = Readonly<Record<string, string>>;

/** What is fixed for a whole launch. One object serves all of its calls, so it can key a cache. Plain data. */
export interface Scene {
  readonly adapter: Adapter;
  /** The key under `spec.agents`. */
  readonly agent: string;
  /** Names this launch. */
  readonly instanceId: string | null;
  /** Where the agent started. In a dry run it need not exist, and nor need `env.HOME`. */
  readonly directory: string;
  /** The enclosing git top level, else `directory`. */
  readonly projectRoot: string;
  readonly env: Environment;
  readonly enforcement: EnforcementFiles;
  /** A secret that outlives the daemon, by which a mask that Reins issued is told from a look-alike. */
  readonly maskKey: string;
}

/** What enforcement rests on. Each is an absolute path, of a file or a whole folder, that may not exist. */
export interface EnforcementFiles {
  /** The active policy, the scripts it names, and the places where a later launch would look for one. */
  readonly policy: readonly string[];
  /** Reins's state: secrets, trust, audit, sockets. Not even to be read. */
  readonly state: readonly string[];
  /** The hosts' settings and plugin files, and Reins's own installed code. */
  readonly hooks: readonly string[];
}

/** One event from a host, in portable form. Plain data, so that it can go to a worker. */
export interface Call {
  readonly event: EventName;
  readonly sessionId: string | null;
  /** Absolute. Where the agent is now; the tool's relative paths start here. */
  readonly cwd: string;
  /** On `tool.before`, `tool.after` and `security.violation`; on `permission.request` where the host names one. */
  readonly tool?: ToolCall;
  /** On `input.submit` and `turn.stop`, where the host has one. */
  readonly turnId?: string;
  /** The submitted text, on `input.submit`. */
  readonly prompt?: string;
  /** The host's own payload. */
  readonly native: JsonObject;
}

export interface ToolCall {
  /** Absent for a tool that no portable selector covers. */
  readonly portableName?: PortableTool;
  readonly nativeName: string;
  readonly callId: string | null;
  /** In the host's own field names. */
  readonly input: Json;
  readonly intent: Intent;
  /** The tool takes a command or a path, and the input does not give it as text, so `intent` may miss what it does. */
  readonly malformed?: true;
  /** Only on `tool.after`. */
  readonly result?: ToolResult;
}

/** What a tool's input asks for, whichever host it came from. Empty for a tool that Reins does not know. */
export interface Intent {
  /** Text that a shell will run. */
  readonly command?: string;
  /** Code that the tool itself will run. */
  readonly script?: { readonly language: 'python' | 'javascript'; readonly source: string };
  /** The tool's own directory argument, as written: it may be relative to `cwd` or start with `~`. */
  readonly workdir?: string;
  /** Variables that the tool adds for this command. */
  readonly env?: Environment;
  readonly files?: readonly FileAccess[];
}

export interface FileAccess {
  /** `search` shows matching lines from a file or a whole tree; `write` replaces the whole file; `edit` a part. */
  readonly access: 'read' | 'search' | 'write' | 'edit' | 'append' | 'delete';
  /** As written: it may be relative or start with `~`. */
  readonly path: string;
  /** A search's filter on file names. */
  readonly glob?: string;
}

export interface ToolResult {
  /** In the host's own shape. */
  readonly value: Json;
  readonly status: 'success' | 'error' | 'interrupted' | 'denied';
  /** Where in `value` the text for the model stands, if the host knows better than the usual field names. */
  readonly textPaths?: readonly Path[];
  /** The whole result as the model would read it, where the host can put plain text in the place of `value`. */
  readonly rendered?: string;
}
