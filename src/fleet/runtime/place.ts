// Puts a revision's files in an Agent's folder, and its policy in force.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { Variables } from '../../config/places.ts';
import { projectRoot } from '../../config/repository.ts';
import type { DiagnosticJson } from '../../diagnostics/render.ts';
import { writePrivately } from '../../process/files.ts';
import { ENTRY_FILE } from '../../process/installation.ts';
import { ComputeFailure } from '../compute/driver.ts';
import { type AgentFolder, namesIn, textOf } from './folder.ts';
import type { Bundle, Launch } from './launch.ts';

/** Where one part of an Agent runs, with the variables that it gets there. */
export interface Place {
  readonly folder: AgentFolder;
  readonly env: Variables;
}

const PATIENCE_MS = 60_000;

export async function placeBundle(place: Place, { launch, config, policy, workspaceFiles }: Bundle): Promise<void> {
  const { folder, env } = place;
  const { revisionId } = launch;
  for (const path of [folder.workspace, dirname(folder.configOf(revisionId))]) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  }
  // The guard would take a repository that holds the Agent's folder for its own project.
  if (projectRoot(folder.workspace) !== folder.workspace) {
    await promisify(execFile)('git', ['init', '--quiet'], { cwd: folder.workspace, env: { PATH: env.PATH } });
  }
  writePrivately(folder.launchOf(revisionId), JSON.stringify(launch));
  writePrivately(folder.configOf(revisionId), JSON.stringify(config, null, 2));
  if (workspaceFiles && !existsSync(folder.workspaceMarker)) {
    for (const [file, text] of Object.entries(workspaceFiles)) writePrivately(join(folder.workspace, file), text);
    writePrivately(folder.workspaceMarker, '');
  }
  await installPolicy(place, revisionId, policy);
}

export const placedLaunch = (folder: AgentFolder, revisionId: string): Launch =>
  JSON.parse(readFileSync(folder.launchOf(revisionId), 'utf8'));

/** What runs takes it now; what does not, at its next start. */
export async function reloadPolicy(place: Place, revisionId: string, policy: string): Promise<void> {
  await installPolicy(place, revisionId, policy);
  await reins(place, 'daemon', 'reload', '--config', place.folder.policyOf(revisionId));
}

export function removeRevisions({ revisions }: AgentFolder, keep: string | undefined): void {
  for (const id of namesIn(revisions)) if (id !== keep) rmSync(join(revisions, id), { recursive: true, force: true });
}

/** Tries the policy with its providers where the Agent runs, and only then puts it where a start would read it. */
async function installPolicy(place: Place, revisionId: string, policy: string): Promise<void> {
  const file = place.folder.policyOf(revisionId);
  if (textOf(file) === policy) return;
  const candidate = join(dirname(file), 'candidate.yaml');
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writePrivately(candidate, policy);
  await reins(place, 'admit', candidate).finally(() => rmSync(candidate, { force: true }));
  writePrivately(file, policy);
}

async function reins({ folder, env }: Place, ...args: string[]): Promise<void> {
  const options = { cwd: folder.workspace, env, timeout: PATIENCE_MS };
  const stdout = await new Promise<string>((resolve, reject) =>
    execFile(process.execPath, [ENTRY_FILE, ...args, '--json'], options, (fault, out) =>
      out ? resolve(out) : reject(fault),
    ),
  );
  const { diagnostics }: { diagnostics: DiagnosticJson[] } = JSON.parse(stdout);
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  if (!fault) return;
  const message = fault.path ? `${fault.path}: ${fault.message}` : fault.message;
  const isPassing = ['daemon_unreachable', 'not_bound'].includes(fault.code);
  throw isPassing ? new Error(message) : new ComputeFailure('POLICY_REFUSED', message);
}
