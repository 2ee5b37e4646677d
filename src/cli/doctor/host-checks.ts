import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';
import { doorFolder } from '../../daemon/door.ts';
import { relayCommands } from '../../daemon/relay-command.ts';
import type { Argv } from '../../engine/plan.ts';
import type { Host, Route } from '../../hosts/host.ts';
import { stateOf } from '../../hosts/install/apply.ts';
import { type ConfigOption, loadContext } from '../context.ts';
import { here, installationOf, projectEdits, standingDoor } from '../standing-hooks.ts';
import { tryAdmission } from '../trial.ts';
import { examine, type Finding, note, ok, problem } from './finding.ts';
import { type ProbeOptions, probe } from './probe.ts';

const VERSION_MS = 30_000;

export async function checkHost(
  host: Host,
  program: string,
  options: ConfigOption & ProbeOptions & { probe?: boolean },
): Promise<Finding[]> {
  const installed = await examine('installed', 'Correct that file.', () => checkInstalled(host));
  const routes: Route[] = [
    'launched',
    ...(installed.some(({ check, status }) => check === 'installed' && status === 'ok') ? ['installed' as const] : []),
  ];
  const findings = [
    await checkVersion(host, program),
    ...(await examine('hooks', 'Remove that setting.', () => checkSwitches(host, [program]))),
    ...installed,
  ];
  for (const route of routes) {
    findings.push(
      ...(await examine(`coverage, ${route}`, 'Change that part of the policy.', () =>
        checkCoverage(host, route, options),
      )),
    );
    if (options.probe) findings.push(await probe(host, program, route, options));
  }
  return findings;
}

async function checkVersion({ testedVersions }: Host, program: string): Promise<Finding> {
  const printed = await promisify(execFile)(program, ['--version'], { timeout: VERSION_MS }).catch(() => undefined);
  const version = coerce(/\d+\.\d+\.\d+/.exec(printed?.stdout ?? '')?.[0]);
  if (!version) return note('version', `${program} did not give its version.`, 'Check that it starts by itself.');
  if (satisfies(version, testedVersions))
    return ok('version', `${version}, within the tested range ${testedVersions}.`);
  return note(
    'version',
    `${version} is outside the tested range ${testedVersions}.`,
    'Rely on the probe below, or install a version in that range.',
  );
}

/** A launch refuses whatever would switch the hooks off, so working one out finds it all. */
async function checkSwitches(host: Host, argv: Argv): Promise<Finding[]> {
  const place = here();
  const folder = doorFolder(standingDoor(host, 'launched'));
  await host.prepareLaunch({
    ...place,
    argv,
    args: [],
    folder,
    relay: relayCommands(folder, place.env),
    events: new Set(),
    interactive: true,
  });
  return [ok('hooks', 'No setting or variable here switches them off.')];
}

async function checkInstalled(host: Host): Promise<Finding[]> {
  const door = standingDoor(host, 'installed');
  const install = `Run \`reins install ${host.adapter}\``;
  const edits = host.routes.installed && (await installationOf(door))?.edits;
  if (host.adapter === 'reins') return [];
  if (!edits)
    return [
      note('installed', `${host.title} takes no permanent hooks: only \`reins run ${host.adapter}\` is covered.`),
    ];
  const state = stateOf(edits);
  const teamEdits = await projectEdits(host);
  const team =
    teamEdits && stateOf(teamEdits) !== 'absent'
      ? [ok('project', `Hooks are in ${teamEdits.map(({ file }) => file).join(', ')}.`)]
      : [];
  if (state === 'absent') {
    const message = `No. Started by its own name or from an editor, ${host.title} is ${team.length > 0 ? 'covered only in this project' : 'not covered'}.`;
    return [note('installed', message, `${install} if you start it that way.`), ...team];
  }
  return state === 'installed' && existsSync(join(doorFolder(door), 'recover'))
    ? [ok('installed', `In ${edits.map(({ file }) => file).join(', ')}.`), ...team]
    : [problem('installed', 'Only in part, or by another installation of Reins.', `${install} again.`), ...team];
}

async function checkCoverage(host: Host, route: Route, { config }: ConfigOption): Promise<Finding[]> {
  const check = `coverage, ${route}`;
  const { policy, plan } = await loadContext({
    config,
    whenUntrusted: 'keep_last',
    defaultFor: () => ({ host, route }),
  });
  const warnings = await tryAdmission(policy, host, route);
  const events = [...plan.events.keys()].filter((event) => host.routes[route]?.events[event]);
  return [
    ok(check, `The policy is admitted, for ${events.join(', ') || 'no event'}.`),
    ...warnings.map(({ message }) => note(check, message)),
  ];
}
