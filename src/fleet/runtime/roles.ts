// How each part of an Agent is started, and how it shows that it serves.
import type { Variables } from '../../config/places.ts';
import type { AgentFolder } from './folder.ts';
import type { Launch, Role } from './launch.ts';

export interface Runner {
  /** Its key in a policy's `spec.agents`, and the name of its program. */
  readonly agent: string;
  readonly title: string;
  args(launch: Launch, folder: AgentFolder): readonly string[];
  variables(launch: Launch, folder: AgentFolder): Variables;
  serves(launch: Launch): Promise<boolean>;
}

const PROBE_MS = 3000;

const gateway: Runner = {
  agent: 'openclaw',
  title: 'OpenClaw',
  args: () => ['gateway', 'run'],
  variables: ({ revisionId }, folder) => ({ OPENCLAW_CONFIG_PATH: folder.configOf(revisionId) }),
  async serves({ port }) {
    const signal = AbortSignal.timeout(PROBE_MS);
    const reply = await fetch(`http://127.0.0.1:${port}/readyz`, { signal }).catch(() => undefined);
    await reply?.body?.cancel();
    return reply?.ok ?? false;
  },
};

const RUNNERS: Partial<Record<Role, Runner>> = { gateway };

export function runnerOf({ role }: Launch): Runner {
  const runner = RUNNERS[role];
  if (!runner) throw new Error('This Reins cannot run that part of an Agent.');
  return runner;
}
