// The part of OpenClaw's plugin interface that Reins uses, and what its plugin and its interlock agree on.
import type { Json, JsonObject } from '../../engine/json.ts';

export const PLUGIN_ID = 'reins';

export interface HookContext extends JsonObject {
  readonly agentId?: string;
  readonly sessionKey?: string;
}

export interface ToolEvent extends JsonObject {
  readonly params: JsonObject;
}

export interface ToolDecision {
  readonly block?: boolean;
  readonly blockReason?: string;
  /** Merged over the event's own. */
  readonly params?: JsonObject;
}

export interface ResultEvent extends JsonObject {
  readonly cwd?: string;
  readonly result: JsonObject;
}

export interface PluginApi {
  readonly registrationMode: string;
  readonly config: JsonObject;
  readonly logger: { warn(line: string): void };
  readonly runtime: {
    readonly agent: {
      resolveAgentWorkspaceDir(config: JsonObject, agentId: string): string;
      readonly session: { getSessionEntry(key: { agentId: string; sessionKey: string }): JsonObject | undefined };
    };
  };
  on<Event extends JsonObject>(
    hook: string,
    handler: (event: Event, context: HookContext) => unknown,
    options: { priority?: number; timeoutMs: number },
  ): void;
  registerAgentToolResultMiddleware(
    handler: (event: ResultEvent, context: HookContext) => Promise<{ result: Json } | undefined>,
    options: { runtimes: readonly string[] },
  ): void;
}

/** How the plugin let a call through. */
export interface Pass {
  /** Its own rewrite, if it made one. */
  readonly params?: JsonObject;
  /** Checks the input that another plugin has put in the place of the checked one. */
  recheck(params: JsonObject): Promise<ToolDecision>;
}

const INTERLOCK = Symbol.for('reins.openclaw.interlock');

/** Hands a pass to the interlock. False if none is watching this call. */
type Interlock = (pass: Pass) => boolean;

export const handToInterlock: Interlock = (pass) => Reflect.get(globalThis, INTERLOCK)?.(pass) ?? false;

export function offerInterlock(interlock: Interlock): void {
  Reflect.set(globalThis, INTERLOCK, interlock);
}
