import { choosePolicy, type PolicyChoice, type PolicyQuery } from '../config/choose.ts';
import type { Untrusted } from '../config/trust/review.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { visible } from '../diagnostics/render.ts';
import * as builtins from '../providers/config-checks.ts';
import { confirm } from './person.ts';
import { paint } from './report.ts';

export interface PolicyRequest extends Omit<PolicyQuery, 'builtins'> {
  /**
   * `ask` shows the difference on a terminal, and refuses without one. `keep_last` goes on with the last trusted
   * version, or else the next policy in the order.
   */
  readonly whenUntrusted: 'ask' | 'refuse' | 'keep_last';
}

export interface ResolvedPolicy {
  readonly origin: PolicyChoice['origin'];
  /** Absent, as are `bytes`, for the default policy. */
  readonly file?: string;
  /** Use these, and do not read the file again: it may hold something else. */
  readonly bytes?: Uint8Array;
  readonly scripts: readonly string[];
  readonly candidates: readonly string[];
  /** One line for the user, when this is not what the nearest file says. */
  readonly notice?: string;
}

/** The policy to use, which is trusted or named. Throws a Refusal if there is none that the request allows. */
export async function resolvePolicy({ whenUntrusted, ...request }: PolicyRequest): Promise<ResolvedPolicy> {
  const query = { ...request, builtins };
  if (whenUntrusted === 'keep_last') return lastTrustedPolicy(query);
  const { trust, ...policy } = choosePolicy(query);
  if (!trust.trusted) await obtainTrust(policy.file ?? '', trust, whenUntrusted, 'policy');
  return policy;
}

/** Asks a person to approve a file, and records it. Throws a Refusal if that cannot be done, or they say no. */
export async function obtainTrust(
  file: string,
  trust: Untrusted,
  whenUntrusted: 'ask' | 'refuse',
  noun: 'policy' | 'agent',
): Promise<void> {
  if (trust.faults.length > 0) throw new Refusal(...trust.faults);
  const canAsk = whenUntrusted === 'ask' && process.stdin.isTTY && process.stderr.isTTY;
  if (!canAsk || !(await isApproved(file, trust, noun))) {
    const message = `This ${noun} can start programs, and it ${standing(trust)}.`;
    throw new Refusal(error('untrusted', message, { file, remedy: 'Read it, then run `reins trust`.' }));
  }
  trust.approve();
}

const standing = ({ lastTrusted }: Untrusted) =>
  lastTrusted ? 'has changed since you trusted it, or a script it names has' : 'is not trusted yet';

function lastTrustedPolicy(query: PolicyQuery): ResolvedPolicy {
  const passedOver: string[] = [];
  let reason: string | undefined;
  const notice = (inUse: string) => reason && visible(`${reason}; using ${inUse}. Read it, then run \`reins trust\`.`);
  for (;;) {
    const { trust, ...policy } = choosePolicy(query, passedOver);
    if (trust.trusted) return { ...policy, notice: notice(policy.file ?? 'the default policy') };
    reason ??= `${policy.file} ${standing(trust)}`;
    if (trust.lastTrusted?.scriptsUnchanged) {
      const { bytes, scripts } = trust.lastTrusted;
      const inUse = `the last trusted version${passedOver.length ? ` of ${policy.file}` : ''}`;
      return { ...policy, bytes, scripts, notice: notice(inUse) };
    }
    passedOver.push(policy.file ?? '');
  }
}

const STYLES = { '+': 'green', '-': 'red', '!': 'yellow', '@': 'dim' } as const;

async function isApproved(file: string, trust: Untrusted, noun: string): Promise<boolean> {
  const lines = trust.difference.split('\n').map((line) => {
    const style = STYLES[line.charAt(0) as keyof typeof STYLES];
    return style ? paint(style, line) : line;
  });
  process.stderr.write(`${paint('bold', visible(file))} ${standing(trust)}:\n\n${lines.join('\n')}\n\n`);
  return confirm(`This ${noun} can start programs as you. Trust this one?`);
}
