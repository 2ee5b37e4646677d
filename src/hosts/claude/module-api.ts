// The part of Claude Code's module interface that module.plugin.ts uses.
import type { Json, JsonObject } from '../../engine/json.ts';

export interface Engine {
  readonly plugin: { readonly root: string };
  readonly session: { cwd(): Promise<string>; id(): Promise<string> };
  readonly fs: { read(path: string): Promise<string>; exists(path: string): Promise<boolean> };
  readonly ui: { log(line: string): void };
  readonly http: {
    fetch(url: string, init: JsonObject): Promise<{ status: number; headers: Record<string, string>; text: string }>;
  };
  readonly process: { run(argv: readonly string[], init: JsonObject): Promise<{ stdout: string }> };
}

/** The tool's input, with these fields beside its own. */
export interface ToolEvent extends JsonObject {
  readonly tool: string;
  readonly tool_use_id: string;
  readonly agentId?: string;
}

export interface ToolOutcome {
  readonly deny?: string;
  /** The tool's own record, from which Claude Code makes `text`. */
  readonly result?: Json;
  readonly text?: string;
  readonly isError?: boolean;
  /** What other hooks want the model to read after the result. */
  readonly context?: readonly string[];
}

interface TextEvent extends JsonObject {
  readonly text: string;
}

interface Events {
  'tool.call': [ToolEvent, ToolOutcome];
  'tool.run': [ToolEvent, ToolOutcome];
  'prompt.attachment': [TextEvent, { text: string | null }];
  'prompt.submit': [TextEvent, { drop?: string }];
  'session.start': [JsonObject, JsonObject];
  'session.end': [JsonObject, JsonObject];
  'skill.prompt': [TextEvent, { text: string }];
  /** A hook of the settings' kind, by its name. An answer with `block` stops what it announces. */
  [hook: `classic.${string}`]: [JsonObject, JsonObject];
}

type Hook<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name][0],
  next: ((event: Events[Name][0]) => Promise<Events[Name][1]>) & { readonly called: boolean },
) => Events[Name][1] | Promise<Events[Name][1]>;

interface Registration<Name extends keyof Events> {
  /** Answers for a hook that threw or ran out of time. Without it Claude Code goes on as if there were no hook. */
  catch(handler: Hook<Name>): void;
}

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): Registration<Name>;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): Registration<Name>;
  (
    name: 'turn.step',
    hook: ($: Engine, step: JsonObject, next: (step: JsonObject) => AsyncGenerator) => AsyncGenerator,
  ): void;
}
