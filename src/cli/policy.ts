import { choosePolicy, type PolicyChoice, type PolicyQuery } from '../config/choose.ts';
import { statOf } from '../config/paths.ts';
import { readSource } from '../config/source.ts';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { toText, visible } from '../diagnostics/render.ts';
import { attempt } from '../process/attempt.ts';
import * as builtins from '../providers/config-checks.ts';
import { obtainTrust, standing } from './obtain-trust.ts';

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
  if (whenUntrusted === 'keep_last') {
    const policy = lastTrustedPolicy(query);
    const misnamed = misnamedPolicy(policy);
    return { ...policy, notice: policy.notice ?? (misnamed && toText(misnamed, () => '')) };
  }
  const { trust, ...policy } = choosePolicy(query);
  const misnamed = misnamedPolicy(policy);
  if (misnamed) throw new Refusal(misnamed);
  if (!trust.trusted) await obtainTrust(policy.file ?? '', trust, whenUntrusted, 'policy');
  return policy;
}

/** An aw.yml that would have been chosen as aw.yaml. Passing over it in silence would leave its rules unenforced. */
function misnamedPolicy({ origin, file, candidates }: ResolvedPolicy): Diagnostic | undefined {
  if (origin === 'named') return undefined;
  const misnamed = candidates
    .slice(0, file === undefined ? undefined : candidates.indexOf(file))
    .map((candidate) => candidate.replace(/yaml$/, 'yml'))
    // Other programs use the name too.
    .find((each) => statOf(each)?.isFile() && attempt(() => Buffer.from(readSource(each)).includes('AWConfiguration')));
  if (misnamed === undefined) return undefined;
  const remedy = 'Rename it to aw.yaml, or name it with --config.';
  return error('misnamed_policy', 'A policy of this name is not used.', { file: misnamed, remedy });
}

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
