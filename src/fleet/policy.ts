// AW policies as the control plane sees them. It reads them, and never starts a provider.
import { loadPlan } from '../config/aw/load.ts';
import { defaultPolicy } from '../config/default-policy.ts';
import { type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { admit } from '../engine/admission.ts';
import type { Plan } from '../engine/plan.ts';
import { openclaw } from '../hosts/openclaw/index.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { checkBuiltin } from '../providers/config-checks.ts';
import { numbered } from './store/records.ts';
import type { Reader } from './store/store.ts';
import type { PolicyRef } from './views.ts';

const { adapter, program } = openclaw;
const TARGET = { adapter, capabilities: capabilitiesOf(openclaw, 'launched') };
const DEFAULT: PolicyRef = { id: null, name: 'default', version: 0 };

export const isSamePolicy = (one?: PolicyRef, other?: PolicyRef) =>
  one?.id === other?.id && one?.version === other?.version;

export async function newestPolicy(reader: Reader, id: string | null): Promise<PolicyRef> {
  if (id === null) return DEFAULT;
  const policy = await reader.get('policy', id);
  if (!policy) throw new Error('A policy that an Agent names cannot be deleted.');
  return { id, name: policy.name, version: policy.version };
}

export async function policyText(reader: Reader, { id, version }: PolicyRef): Promise<string> {
  if (id === null) return defaultPolicy([{ ...TARGET, program }]);
  const stored = await reader.named('policyVersion', id, numbered(version));
  if (!stored) throw new Error('A policy that an Agent runs under cannot be deleted.');
  return stored.text;
}

/** Every error that can be found without a provider. */
export async function checkPolicy(text: string): Promise<Diagnostic[]> {
  const { plan, diagnostics } = loadPlan(Buffer.from(text), { checkBuiltin });
  const found = plan ? [...checkDeployable(plan), ...(await checkAgainstHost(plan))] : diagnostics;
  return found.filter(({ severity }) => severity === 'error');
}

function* checkDeployable({ agents, daemon }: Plan): Iterable<Diagnostic> {
  const agent = agents.get(adapter);
  if (agent?.adapter !== adapter || agent.argv.join(' ') !== program) {
    const message = `It must be {adapter: ${adapter}, argv: [${program}]}: the Compute chooses the program.`;
    yield error('policy_agent', message, { path: ['spec', 'agents', adapter] });
  }
  if (daemon.startup !== 'on_demand' || daemon.endpoint !== 'auto' || daemon.stateDir !== 'auto') {
    const message = 'It must be {startup: on_demand, endpoint: auto, state_dir: auto}: each Agent has its own daemon.';
    yield error('policy_daemon', message, { path: ['spec', 'daemon'] });
  }
}

async function checkAgainstHost(plan: Plan): Promise<readonly Diagnostic[]> {
  // Admission asks for a provider only once the host has raised no error, and the rest is for where the agent runs.
  const hostAccepts = new Error();
  const stopHere = () => {
    throw hostAccepts;
  };
  try {
    return (await admit(plan, TARGET, stopHere)).diagnostics;
  } catch (failure) {
    if (failure === hostAccepts) return [];
    throw failure;
  }
}
