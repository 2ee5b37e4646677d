import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import type { JsonObject } from '../../../src/engine/json.ts';
import type { EventName } from '../../../src/engine/vocabulary.ts';
import type { Host, LaunchRequest } from '../../../src/hosts/host.ts';
import { eventOf, policyOf, puppet, stepOf } from '../../support/policy.ts';
import { jsonLines, type Workspace } from '../../support/workspace.ts';

export const standIn = ({ adapter }: Host) => [
  'python3',
  '-B',
  fileURLToPath(new URL(`${adapter}.py`, import.meta.url)),
];

export function launchRequest(host: Host, space: Workspace, rest: Partial<LaunchRequest> = {}): LaunchRequest {
  return {
    argv: [host.program],
    args: [],
    directory: space.project,
    projectRoot: space.project,
    folder: join(space.stateDir, 'doors/abc'),
    relay: { closed: 'closed', open: 'open' },
    events: new Set(),
    interactive: false,
    ...rest,
    env: { ...space.env, ...rest.env },
  };
}

/** Writes and trusts a policy that observes these events, and gives a way to read the ones that came. */
export async function watchEvents({ adapter, program }: Host, space: Workspace, names: readonly EventName[]) {
  const log = join(space.root, 'events.jsonl');
  const step = stepOf('watcher', 'observe', ['observe'], 'report');
  const events = Object.fromEntries(names.map((name) => [name, eventOf([step])]));
  const agents = { [adapter]: { adapter, argv: [program] } };
  space.write({ 'aw.yaml': policyOf({ agents, providers: { watcher: puppet({ log }) }, events }) });
  await space.reins(['trust']);
  return () => jsonLines<JsonObject>(readFileSync(log, 'utf8'));
}

export function installing({ adapter }: Host) {
  return async (space: Workspace) => expect(await space.reins(['install', adapter])).toMatchObject({ status: 0 });
}

/** For the launcher's environment: its wait for proof ends once the file `time.up` is in the project. */
export const HASTENED_CLOCK = {
  NODE_OPTIONS: `--require=${JSON.stringify(fileURLToPath(new URL('../hastened-clock.cjs', import.meta.url)))}`,
};
