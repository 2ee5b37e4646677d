// How each part of an Agent is started, and how it shows that it serves.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Variables } from '../../config/places.ts';
import { override } from '../../hosts/codex/command-line.ts';
import { findProgram } from '../../process/find-program.ts';
import { ComputeFailure } from '../compute/driver.ts';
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

/** OpenClaw lets the plugin keep its threads only if it is among its bundled ones, or came by `plugins install`. */
const CODEX_PLUGIN = 'dist/extensions/codex';

async function serves({ port }: Launch): Promise<boolean> {
  const signal = AbortSignal.timeout(PROBE_MS);
  const reply = await fetch(`http://127.0.0.1:${port}/readyz`, { signal }).catch(() => undefined);
  await reply?.body?.cancel();
  return reply?.ok ?? false;
}

const gateway: Runner = {
  agent: 'openclaw',
  title: 'OpenClaw',
  args: () => ['gateway', 'run'],
  variables: ({ revisionId }, folder) => ({ OPENCLAW_CONFIG_PATH: folder.configOf(revisionId) }),
  serves,
};

const harness: Runner = {
  agent: 'codex',
  title: 'Codex',
  args({ port, revisionId }, folder) {
    const settings = Object.entries(JSON.parse(readFileSync(folder.configOf(revisionId), 'utf8')));
    return [String(port), ...settings.flatMap(([key, value]) => override(key, value))];
  },
  variables: () => ({}),
  serves,
};

const RUNNERS: Record<Role, Runner> = { gateway, harness };

export const runnerOf = ({ role }: Launch): Runner => RUNNERS[role];

/** Throws a ComputeFailure if the image lacks what this part runs. */
export function requireInstalled(launch: Launch, env: Variables): void {
  const { agent, title } = runnerOf(launch);
  const program = findProgram(agent, env, '/');
  if (!program) throw new ComputeFailure('RUNTIME_NOT_INSTALLED', `${title} is not on the image's PATH.`);
  if (launch.role !== 'gateway' || !launch.dedicated) return;
  if (existsSync(join(dirname(realpathSync(program)), CODEX_PLUGIN, 'openclaw.plugin.json'))) return;
  throw new ComputeFailure('RUNTIME_NOT_INSTALLED', `The image's OpenClaw lacks @openclaw/codex as ${CODEX_PLUGIN}.`);
}
