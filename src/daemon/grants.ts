import { hash, randomBytes } from 'node:crypto';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Call, Scene } from '../engine/call.ts';
import type { BlockEffect } from '../engine/provider.ts';

/** A blocked call as a person sees it before allowing it. It lives only in the daemon's memory. */
export interface BlockedCall {
  readonly id: string;
  readonly time: number;
  readonly agent: string;
  readonly project: string;
  readonly session: string | null;
  readonly cwd: string;
  readonly tool: string;
  /** The command, or else the tool's whole input as JSON. */
  readonly shown: string;
  readonly blocks: readonly BlockEffect[];
}

interface Remembered extends BlockedCall {
  readonly sessionKey: string;
  readonly callKey: string;
}

export const GRANT_LIFETIME_MS = 10 * 60_000;
const MOST_REMEMBERED = 100;
/** Nobody can judge more than this in a terminal, and what cannot be shown cannot be allowed. */
const LONGEST_SHOWN = 64 * 1024;

const sessionKeyOf = (scene: Scene, call: Call) => JSON.stringify([scene.instanceId, call.sessionId]);

/** A model words a call's description anew on each try, so a command is known by what it would do. */
function callKeyOf(scene: Scene, call: Call): string {
  const { nativeName, intent, input } = call.tool ?? {};
  return hash(
    'sha256',
    JSON.stringify([sessionKeyOf(scene, call), call.cwd, nativeName, intent?.command ? intent : input]),
  );
}

/** A block with no target stands for this exact call only. */
const targetKeyOf = (sessionKey: string, callKey: string, block: BlockEffect) =>
  JSON.stringify([sessionKey, block.reasonCode, block.target ?? callKey]);

/** Recent blocks, and what a person has allowed of them. */
export class Grants {
  readonly #blocked = new Map<string, Remembered>();
  /** When each single-use grant runs out, by call key. */
  readonly #once = new Map<string, number>();
  readonly #forSession = new Set<string>();
  readonly #now: () => number;

  constructor(now: () => number = Date.now) {
    this.#now = now;
  }

  /** Gives the id by which a person can allow the call, unless no grant could lift its block. */
  remember(scene: Scene, call: Call, blocks: readonly BlockEffect[]): string | undefined {
    const { tool } = call;
    if (!tool || blocks.length === 0 || blocks.some((block) => block.binding)) return undefined;
    const shown =
      tool.intent.command && !tool.intent.workdir && !tool.intent.env
        ? tool.intent.command
        : JSON.stringify(tool.input);
    if (shown.length > LONGEST_SHOWN) return undefined;
    const id = randomBytes(4).toString('hex');
    this.#blocked.set(id, {
      id,
      time: this.#now(),
      agent: scene.agent,
      project: scene.projectRoot,
      session: call.sessionId,
      cwd: call.cwd,
      tool: tool.nativeName,
      shown,
      blocks,
      sessionKey: sessionKeyOf(scene, call),
      callKey: callKeyOf(scene, call),
    });
    const [oldest] = this.#blocked.keys();
    if (oldest && this.#blocked.size > MOST_REMEMBERED) this.#blocked.delete(oldest);
    return id;
  }

  /** Oldest first. */
  recent(): BlockedCall[] {
    return [...this.#blocked.values()].map(({ sessionKey, callKey, ...call }) => call);
  }

  /** Nothing is granted if `record` throws. */
  allow(id: string, scope: 'once' | 'session', record: (call: BlockedCall) => void): void {
    const call = this.#blocked.get(id);
    if (!call) throw unknownBlock();
    record(call);
    this.#blocked.delete(id);
    if (scope === 'once') this.#once.set(call.callKey, this.#now() + GRANT_LIFETIME_MS);
    else for (const block of call.blocks) this.#forSession.add(targetKeyOf(call.sessionKey, call.callKey, block));
  }

  /** The judge of one call's blocks. The first block that it lifts uses up a single-use grant. */
  judge(scene: Scene, call: Call): (block: BlockEffect) => boolean {
    let spent = false;
    return (block) => {
      if (spent) return true;
      const callKey = callKeyOf(scene, call);
      if (this.#forSession.has(targetKeyOf(sessionKeyOf(scene, call), callKey, block))) return true;
      spent = (this.#once.get(callKey) ?? 0) > this.#now();
      this.#once.delete(callKey);
      return spent;
    };
  }
}

export function unknownBlock(): Refusal {
  return new Refusal(
    error(
      'unknown_block',
      'No recent block has that id. A block is forgotten once allowed, and when the daemon stops.',
      {
        remedy: 'Leave the id out to list them, or have the agent try the call again.',
      },
    ),
  );
}
