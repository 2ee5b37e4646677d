import { readFileSync } from 'node:fs';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { post } from '../hosts/plugin-http.ts';
import { type Control, cardFile, type DaemonCard } from './control.ts';

const QUICK_MS = 3000;
/** These wait for providers, which have their own limits, or for the agent. */
const UNBOUNDED: ReadonlySet<keyof Control> = new Set(['bind', 'rebind', 'announce', 'watch']);

/** The daemon did not answer. `hung` means that it is there but silent. */
export class DaemonUnreachable extends Refusal {
  readonly hung: boolean;

  constructor(hung: boolean) {
    super(
      error('daemon_unreachable', `The Reins daemon ${hung ? 'does not answer' : 'has gone away'}.`, {
        remedy: hung ? 'Run `reins daemon stop`, and a new one will start.' : 'Try again.',
      }),
    );
    this.hung = hung;
  }
}

/** A card that is damaged, or of another version, counts as none, and the next daemon writes a new one. */
const isWhole = ({ version, pid, endpoint, installedAt, callerSecret }: DaemonCard) =>
  version === 1 &&
  Number.isInteger(pid) &&
  pid > 0 &&
  installedAt >= 0 &&
  endpoint.startsWith('/') &&
  /^[0-9a-f]{32}$/.test(callerSecret);

export class DaemonClient {
  readonly card: DaemonCard;

  /** The daemon that last served this state folder, if it left its card. It may be gone. */
  static of(stateDir: string): DaemonClient | undefined {
    try {
      const card: DaemonCard = JSON.parse(readFileSync(cardFile(stateDir), 'utf8'));
      return isWhole(card) ? new DaemonClient(card) : undefined;
    } catch {
      return undefined;
    }
  }

  /** The daemon that serves this state folder now. Throws if there is one that does not answer. */
  static async find(stateDir: string): Promise<DaemonClient | undefined> {
    const client = DaemonClient.of(stateDir);
    try {
      await client?.call('status', {});
      return client;
    } catch (failure) {
      if (failure instanceof DaemonUnreachable && !failure.hung) return undefined;
      throw failure;
    }
  }

  private constructor(card: DaemonCard) {
    this.card = card;
  }

  async call<Method extends keyof Control>(
    method: Method,
    args: Parameters<Control[Method]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Control[Method]>>> {
    const { endpoint, callerSecret, daemonSecret } = this.card;
    const ticket = { socket: endpoint, callerSecret, daemonSecret, deadlineMs: UNBOUNDED.has(method) ? 0 : QUICK_MS };
    const reply = await post(ticket, `/control/${method}`, JSON.stringify(args), { signal, agent: false });
    if (!('body' in reply)) throw new DaemonUnreachable(reply.timedOut);
    const { result, refused } = JSON.parse(reply.body) as {
      result: Awaited<ReturnType<Control[Method]>>;
      refused?: Diagnostic[];
    };
    if (refused) throw new Refusal(...refused);
    return result;
  }
}
