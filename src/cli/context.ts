// What a verb needs to know of where it runs: the policy that applies here, and that policy's daemon.
import { defaultPolicy } from '../config/default-policy.ts';
import { decodeSource } from '../config/source.ts';
import { checkDaemonSettings, type DaemonPlace, placeOf } from '../daemon/place.ts';
import { type PolicySource, planOf } from '../daemon/policy-source.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../engine/call.ts';
import { claude } from '../hosts/claude/index.ts';
import type { Host, Route } from '../hosts/host.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { type PolicyRequest, resolvePolicy } from './policy.ts';

export interface ConfigOption {
  readonly config?: string;
}

export interface JsonOption {
  readonly json?: boolean;
}

export interface ContextRequest extends ConfigOption {
  readonly whenUntrusted: PolicyRequest['whenUntrusted'];
  readonly directory?: string;
  /** Whom the default policy is made for. It is asked only if there is no policy file. */
  readonly defaultFor?: () => { readonly host: Host; readonly route: Route };
}

export interface Context extends Readonly<ReturnType<typeof planOf>> {
  readonly policy: PolicySource;
  readonly place: DaemonPlace;
  /** One line for the user, when the policy is not what the nearest file says. */
  readonly notice?: string;
}

export function environment(): Environment {
  return { ...process.env } as Environment;
}

/** Throws a Refusal if the policy is untrusted or invalid, or names paths that the daemon cannot use. */
export async function loadContext(request: ContextRequest): Promise<Context> {
  const {
    config,
    whenUntrusted,
    directory = process.cwd(),
    defaultFor = () => ({ host: claude, route: 'launched' }),
  } = request;
  const { origin, file, bytes, scripts, candidates, notice } = await resolvePolicy({
    config,
    directory,
    env: process.env,
    whenUntrusted,
  });
  const protectedFiles = [...new Set([...(file ? [file] : []), ...scripts, ...candidates])];
  const policy = { origin, file, protectedFiles, text: bytes ? textOf(bytes, file) : defaultText(defaultFor()) };
  return { ...contextOf(policy), notice };
}

export function contextOf(policy: PolicySource): Context {
  const { plan, locate } = planOf(policy);
  const faults = checkDaemonSettings(plan.daemon);
  if (faults.length > 0) throw new Refusal(...faults.map(locate));
  return { policy, plan, locate, place: placeOf(plan.daemon, environment()) };
}

/** The place of the daemon that serves the policy here. It starts no program of the policy's, so it asks for no trust. */
export async function daemonPlace({ config }: ConfigOption): Promise<DaemonPlace> {
  return (await loadContext({ config, whenUntrusted: 'keep_last' })).place;
}

export function defaultText({ host, route }: { host: Host; route: Route }): string {
  return defaultPolicy([{ adapter: host.adapter, program: host.program, capabilities: capabilitiesOf(host, route) }]);
}

/** Text that encodes back to the same bytes, BOM included, since the revision is their hash. */
function textOf(bytes: Uint8Array, file: string | undefined): string {
  const decoded = decodeSource(bytes);
  if (typeof decoded !== 'string') throw new Refusal({ ...decoded, file });
  return Buffer.from(bytes).toString();
}
