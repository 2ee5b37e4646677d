import { pausedUntil } from '../../daemon/pause.ts';
import { toJson } from '../../diagnostics/render.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { type ConfigOption, type JsonOption, loadContext } from '../context.ts';
import { noteCoverage } from '../coverage-note.ts';
import { furnish, setUpDoor, standingDoor } from '../standing-hooks.ts';
import { tryAdmission } from '../trial.ts';

export async function hook(name: string, { config, json }: ConfigOption & JsonOption): Promise<number> {
  const host = hostNamed(name);
  const context = await loadContext({ config, whenUntrusted: 'ask', defaultFor: () => ({ host, route: 'printed' }) });
  const door = standingDoor(host, 'printed', context);
  // Hooks printed earlier use the same door, and a policy that is refused must not replace theirs.
  if (door.policy) await tryAdmission(door.policy, host, 'printed');
  const { command, warnings } = await setUpDoor(door, context);
  if (json) {
    console.log(JSON.stringify({ ok: true, command, diagnostics: warnings.map(toJson) }));
  } else {
    noteCoverage(host, 'printed', warnings, pausedUntil(door.pauseFile));
    console.log(command);
  }
  return 0;
}

/** What a project's committed hooks run on a machine where they have not run before. */
export async function prepareHooks(name: string): Promise<number> {
  await furnish(standingDoor(hostNamed(name), 'printed'));
  return 0;
}
