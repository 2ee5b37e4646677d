// AW policies as the control plane sees them. It reads them, and never starts a provider.
import { loadPlan } from '../config/aw/load.ts';
import { defaultPolicy } from '../config/default-policy.ts';
import { type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { admitToHost } from '../engine/admission.ts';
import type { Plan } from '../engine/plan.ts';
import { codex } from '../hosts/codex/index.ts';
import type { Host, Route } from '../hosts/host.ts';
import { openclaw } from '../hosts/openclaw/index.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { checkBuiltin } from '../providers/config-checks.ts';
import type { HarnessId } from './admission/vocabulary.ts';
import { type AgentRecord, numbered } from './store/records.ts';
import type { Reader } from './store/store.ts';
import type { PolicyRef } from './views.ts';

const partOf = (host: Host, route: Route) => ({
  adapter: host.adapter,
  program: host.program,
  capabilities: capabilitiesOf(host, route),
});

const EMBEDDED = partOf(openclaw, 'launched');
const HARNESS = partOf(codex, 'dedicated');

/** What runs under the policy, by an Agent's Harness. */
const PARTS = { openclaw: [EMBEDDED], codex: [partOf(openclaw, 'dedicated'), HARNESS] };

/** On Kubernetes it shares a ConfigMap, of 1 MiB, with the initial workspace files. */
const MOST_POLICY_BYTES = 512 * 1024;

const DEFAULT: PolicyRef = { id: null, name: 'default', version: 0 };

export const isSamePolicy = (one?: PolicyRef, other?: PolicyRef) =>
  one?.id === other?.id && one?.version === other?.version;

export async function newestPolicy(reader: Reader, id: string | null): Promise<PolicyRef> {
  if (id === null) return DEFAULT;
  const policy = await reader.get('policy', id);
  if (!policy) throw new Error('A policy that an Agent names cannot be deleted.');
  return { id, name: policy.name, version: policy.version };
}

export const defaultPolicyText = () => defaultPolicy([EMBEDDED, HARNESS]);

export async function policyText(reader: Reader, { id, version }: PolicyRef): Promise<string> {
  if (id === null) return defaultPolicyText();
  const stored = await reader.named('policyVersion', id, numbered(version));
  if (!stored) throw new Error('A policy that an Agent runs under cannot be deleted.');
  return stored.text;
}

/** Whether a revision of any of them that runs, or is about to, has a Codex Harness. */
export async function anyRunsCodex(reader: Reader, agents: readonly AgentRecord[]): Promise<boolean> {
  for (const release of agents.flatMap(({ active, pending }) => [active, pending])) {
    if (release && (await reader.get('revision', release.revisionId))?.harness.id === 'codex') return true;
  }
  return false;
}

/** Every error that can be found without a provider. */
export function checkPolicy(text: string, harness: HarnessId = 'openclaw'): Diagnostic[] {
  if (Buffer.byteLength(text) > MOST_POLICY_BYTES) return [error('too_large', 'A policy may have at most 512 KiB.')];
  const { plan, diagnostics } = loadPlan(Buffer.from(text), { checkBuiltin });
  const found = plan ? [...checkDeployable(plan, harness)] : diagnostics;
  const errors = found.filter(({ severity }) => severity === 'error');
  if (harness !== 'codex') return errors;
  return errors.map((fault) => ({ ...fault, message: `In the policy of a dedicated Codex Agent: ${fault.message}` }));
}

function* checkDeployable(plan: Plan, harness: HarnessId): Iterable<Diagnostic> {
  const { agents, daemon } = plan;
  for (const { adapter, program } of PARTS[harness]) {
    const agent = agents.get(adapter);
    if (agent?.adapter === adapter && agent.argv.join(' ') === program) continue;
    const message = `It must be {adapter: ${adapter}, argv: [${program}]}: the Compute chooses the program.`;
    yield error('policy_agent', message, { path: ['spec', 'agents', adapter] });
  }
  if (daemon.startup !== 'on_demand' || daemon.endpoint !== 'auto' || daemon.stateDir !== 'auto') {
    const message = 'It must be {startup: on_demand, endpoint: auto, state_dir: auto}: each Agent has its own daemon.';
    yield error('policy_daemon', message, { path: ['spec', 'daemon'] });
  }
  for (const part of PARTS[harness]) yield* admitToHost(plan, part).diagnostics;
}
