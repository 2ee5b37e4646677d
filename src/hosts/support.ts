// Entries that several hosts' capability tables share.
import { type Capabilities, FULL, type Support, unverified } from '../engine/capabilities.ts';

/** Only a launcher sees an agent start and exit. */
export const LAUNCHER_EVENTS: Capabilities['events'] = { 'runtime.observed': FULL, 'runtime.exited': FULL };

export const MAX_BUDGET_MS = 55_000;

/** What a host is told to wait: the longest budget and the recovery after it. Reins's own deadlines always come first. */
export const HOOK_TIMEOUT_MS = 120_000;

export const OTHER_HOOKS_REWRITE =
  'another hook can rewrite the input after the check, which is only noticed afterwards';

export const TURN_ENDED =
  'Reins ended the turn, because this agent cannot hide a result that the policy hides. It is still in this conversation, so start a new one.';

/** For a host that no test could run: its table, with `moreEvents`, as its documentation and source describe it. */
export function allUnverified(capabilities: Capabilities, moreEvents?: Capabilities['events']): Capabilities {
  const marked = <Table extends Readonly<Record<string, Support>>>(table: Table) =>
    Object.fromEntries(Object.entries(table).map(([name, support]) => [name, unverified(support)])) as Table;
  const events = marked({ ...capabilities.events, ...moreEvents });
  return { ...capabilities, events, controls: marked(capabilities.controls) };
}
