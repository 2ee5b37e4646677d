// Ties the capability tables to the tests: a cell or a hole that no test of its file shows fails that file.
import { expect, test } from 'vitest';
import { AuditReader } from '../../src/audit/reader.ts';
import type { Control } from '../../src/engine/capabilities.ts';
import type { EventName } from '../../src/engine/vocabulary.ts';
import type { Host, Route } from '../../src/hosts/host.ts';
import { busyWorkspace } from './busy-workspace.ts';
import type { Workspace } from './workspace.ts';

/** A cell, the one hole that a pattern matches, or a promise that every route or every launch makes. */
export type Claim = EventName | Control | RegExp | 'own denial' | 'failed load';

/** Filled as a file's tests are declared, and so before any of them runs. */
const claimed: { adapter: string; route: Route; claim: Claim }[] = [];

/** The guard's event has no audit row of its own. */
const isAudited = (claim: Claim) => typeof claim === 'string' && claim.includes('.') && claim !== 'security.violation';

/** A test that shows these claims. It also fails if an event that it claims is missing from the workspace's audit. */
export function testShowing(
  { adapter }: Host,
  route: Route,
  claims: readonly Claim[],
  title: string,
  body: (space: Workspace) => Promise<unknown>,
  names?: Parameters<typeof busyWorkspace>[0],
): void {
  claimed.push(...claims.map((claim) => ({ adapter, route, claim })));
  test(`${route}: ${title}`, async () => {
    const space = busyWorkspace(names);
    await body(space);
    const events = claims.filter(isAudited);
    if (events.length === 0) return;
    const audited = new Set<Claim | string>([...new AuditReader(space.stateDir).rows({})].map(({ event }) => event));
    expect(events.filter((event) => !audited.has(event))).toEqual([]);
  });
}

/** A dedicated agent needs a control plane, so the fleet's tests show that route. */
export const routesOf = (host: Host) => (Object.keys(host.routes) as Route[]).filter((route) => route !== 'dedicated');

export function testThatAllIsShown(host: Host, routes = routesOf(host)): void {
  test.each(routes)(`%s: each cell and each hole of ${host.adapter} has a test that shows it`, (route) => {
    const { events, controls } = host.routes[route] ?? expect.unreachable();
    const cells = Object.entries({ ...events, ...controls }).filter(([, { level }]) => level !== 'none');
    const holes = [...new Set(cells.flatMap(([, support]) => support.holes))];
    const shown = claimed
      .filter((each) => each.adapter === host.adapter && each.route === route)
      .map(({ claim }) => {
        if (typeof claim === 'string') return claim;
        const matches = holes.filter((hole) => claim.test(hole));
        expect(matches, `the holes that match ${claim}`).toHaveLength(1);
        return matches[0];
      });
    // Admission refuses an unverified `withhold_result`, so it has no effect to show.
    if (!controls.withhold_result.verified) shown.push('withhold_result');
    const promises = ['own denial', ...(route === 'launched' ? ['failed load'] : [])];
    expect(new Set(shown)).toEqual(new Set([...cells.map(([name]) => name), ...holes, ...promises]));
  });
}
