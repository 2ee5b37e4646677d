import type { Call, Environment } from '../engine/call.ts';
import type { Capabilities } from '../engine/capabilities.ts';
import type { Outcome } from '../engine/decision.ts';
import type { Json, JsonObject } from '../engine/json.ts';
import type { Argv } from '../engine/plan.ts';
import type { Adapter, EventName } from '../engine/vocabulary.ts';
import type { Installer } from './install/installer.ts';
import type { Rehearsal } from './rehearsal/rehearsal.ts';
import type { ToolTable } from './tools.ts';

/**
 * How the hooks got into the agent: `reins run`, `reins install`, by hand from `reins hook --print`, or by a launch as
 * one part of a dedicated Codex Agent.
 */
export type Route = 'launched' | 'installed' | 'printed' | 'dedicated';

/** All that Reins knows about one agent program. It translates, and decides nothing. */
export interface Host {
  readonly adapter: Adapter;
  /** As its makers write it. */
  readonly title: string;
  /** Its command, for a policy that does not give one. */
  readonly program: string;
  /** The versions that its tests ran against, or whose documentation it follows, as a semver range. */
  readonly testedVersions: string;
  readonly tools: ToolTable;
  /** A route left out does not exist for this host. */
  readonly routes: { readonly launched: Capabilities } & Readonly<Partial<Record<Route, Capabilities>>>;
  /** Throws a Refusal if the payload is not one that the host sends. A relative `cwd` starts at `directory`. */
  decode(payload: JsonObject, directory: string, route: Route): Message;
  encode(message: Message, outcome: Outcome): Answer;
  /** The files and folders through which the agent could switch its hooks off. */
  hookSettings(place: Place): readonly string[];
  /** Works out a launch, and changes nothing. Throws a Refusal for anything that would switch the hooks off. */
  prepareLaunch(request: LaunchRequest): Launch | Promise<Launch>;
  /** Loaded only by `install`, `uninstall` and `doctor`. A host with no `installed` route has none. */
  installer?(): Promise<Installer>;
  /** Loaded only by `doctor` and the tests. */
  rehearsal(): Promise<Rehearsal>;
}

export interface Place {
  readonly directory: string;
  readonly projectRoot: string;
  readonly env: Environment;
}

/** What one payload means. With neither `call` nor `proof` it is a duplicate or a false signal, and is ignored. */
export interface Message {
  readonly payload: JsonObject;
  readonly sessionId: string | null;
  /** Where the session started, if the payload says so; else where the agent is now. */
  readonly directory: string;
  readonly call?: Call;
  /** The call's input changed after its `tool.before`, and the tool is about to run. */
  readonly recheck?: boolean;
  /** The model is about to get the results so far. An outcome of `blocked` here ends the turn. */
  readonly endsBatch?: boolean;
  /** The enforcing hooks are `live`, or have been `lost`; or the agent may go on only if they are live (`needed`). */
  readonly proof?: 'live' | 'lost' | 'needed';
}

export interface Answer {
  /** What the hook prints, or the plugin gets. */
  readonly body: Json;
  /**
   * Set when the host could not apply the outcome to this call, and says what `body` does instead.
   * `stop_agent` is the last resort: nothing in `body` helps, so the launcher ends the agent.
   */
  readonly instead?: 'deny' | 'withhold' | 'end_turn' | 'stop_agent';
}

export interface LaunchRequest extends Place {
  /** From the policy. */
  readonly argv: Argv;
  /** From the command line. */
  readonly args: readonly string[];
  /** This launch's owner-only folder, which holds its ticket, and which Reins removes afterwards. */
  readonly folder: string;
  /** Shell commands for the relay. If nothing answers, `closed` exits 2, which denies, and `open` exits 1. */
  readonly relay: { readonly closed: string; readonly open: string };
  /** What the policy enables now. Only `model.before_request` is left unhooked when it is not among them. */
  readonly events: ReadonlySet<EventName>;
  /** Whether a person is at the terminal. */
  readonly interactive: boolean;
  /** Whether the route is `dedicated`. */
  readonly dedicated?: boolean;
}

export interface Launch {
  readonly argv: Argv;
  /** Added to the launch's environment. */
  readonly env?: Environment;
  /** Written under `folder`, by relative path, before the agent starts. */
  readonly files: Readonly<Record<string, string>>;
  /** Links that stand while the launch lasts, each from an absolute path to a relative one under `folder`. */
  readonly links?: Readonly<Record<string, string>>;
  /** The agent is stopped unless its hooks are live this long after its start. Absent where a person may hold up the start. */
  readonly proofWithinMs?: number;
  /** The same, but it is enough that the launch's interlock has loaded. */
  readonly interlockWithinMs?: number;
  /** What the guard protects for this launch alone, beside `hookSettings`. */
  readonly protects?: readonly string[];
}
