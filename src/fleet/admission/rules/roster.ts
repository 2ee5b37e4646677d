import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { checkMappings } from './providers.ts';

export const roster = (root: Setting) => root.select('agents.entries.*');

/** The defaults, then each entry. They take the same settings. */
export const agentScopes = (root: Setting) => root.select('agents.defaults', 'agents.entries.*');

export const isMain = ({ key }: Setting) => key.toLowerCase() === 'main';

export function* checkRoster(root: Setting): Faults {
  yield* checkMappings(root.select('agents', 'agents.defaults', 'agents.entries', 'agents.entries.*'));
  const list = root.at('agents.list');
  if (list.isSet && !(Array.isArray(list.value) && list.value.length === 0)) {
    yield invalid(list, 'roster', 'It must be empty. Put each agent under agents.entries, keyed by its ID.');
  }
  const ownership = root.at('agents.ownership');
  if (roster(root).length > 1 && ownership.value !== 'explicit' && !ownership.waits) {
    yield invalid(ownership, 'roster', 'It must be explicit when agents.entries has more than one agent.');
  }
}
