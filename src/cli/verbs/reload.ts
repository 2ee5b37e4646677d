import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DaemonClient } from '../../daemon/client.ts';
import type { BindingStatus } from '../../daemon/control.ts';
import { type Door, doorFolder, doorsIn, isAbandoned, readDoor, saveDoor } from '../../daemon/door.ts';
import { checkReloadable } from '../../daemon/reloadable.ts';
import { type Diagnostic, faultsOf } from '../../diagnostics/diagnostic.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { attempt } from '../../process/attempt.ts';
import { type ConfigOption, daemonPlace, environment, type JsonOption, loadContext } from '../context.ts';
import { distinct, report } from '../report.ts';
import { tryAdmission } from '../trial.ts';

/** Puts each running agent, and each printed hook, under its policy file as it is now. With `--config`, only those of that file. */
export async function reload(options: ConfigOption & JsonOption): Promise<number> {
  const place = await daemonPlace(options);
  const { stateDir } = place;
  const isWanted = (file: string | undefined) => options.config === undefined || file === resolve(options.config);
  const bindings = (await bindingsIn(stateDir)).filter(({ file }) => isWanted(file));
  const unbound = doorsIn(stateDir).filter(
    (door) =>
      door.policy &&
      isWanted(door.policy.file) &&
      !isAbandoned(door) &&
      !bindings.some((each) => each.door === door.id),
  );
  const tasks = [
    ...bindings.map((binding) => ({ door: binding.door, run: () => rebind(binding) })),
    ...unbound.map((door) => ({ door: door.id, run: () => repin(door) })),
  ];

  const found: Diagnostic[] = [];
  let [reloaded, refused] = [0, 0];
  for (const { door, run } of tasks) {
    try {
      found.push(...(await run()));
      reloaded++;
    } catch (failure) {
      if (hasEnded(doorFolder({ id: door, place }))) continue;
      found.push(...faultsOf(failure));
      refused++;
    }
  }
  const status = report(distinct(found), options);
  const rest = refused ? ' The rest keep the policy that they had.' : '';
  if (!options.json) console.log(`Reloaded ${reloaded} of ${reloaded + refused}.${rest}`);
  return status;
}

/** A record that is only damaged may be a live agent's. */
function hasEnded(folder: string): boolean {
  return !existsSync(join(folder, 'door.json')) || (attempt(() => isAbandoned(readDoor(folder))) ?? false);
}

type Bound = BindingStatus & { readonly daemon: DaemonClient };

async function bindingsIn(stateDir: string): Promise<Bound[]> {
  const daemon = await DaemonClient.find(stateDir);
  return daemon ? (await daemon.call('status', {})).bindings.map((binding) => ({ ...binding, daemon })) : [];
}

function contextNow(of: Pick<BindingStatus, 'origin' | 'file' | 'adapter' | 'route'> & { directory?: string }) {
  return loadContext({
    config: of.origin === 'named' ? of.file : undefined,
    directory: of.directory,
    whenUntrusted: 'ask',
    defaultFor: () => ({ host: hostNamed(of.adapter), route: of.route }),
  });
}

async function rebind(binding: Bound): Promise<readonly Diagnostic[]> {
  const { daemon, door, session } = binding;
  return daemon.call('rebind', { door, session, policy: (await contextNow(binding)).policy });
}

/** A printed hook that no session is using, and a launch that is between daemons, have only the policy on their record. */
async function repin(door: Door): Promise<readonly Diagnostic[]> {
  const { adapter, route, launch, place } = door;
  const { origin = 'named', file } = door.policy ?? {};
  const context = await contextNow({ origin, file, adapter, route, directory: launch?.directory });
  const { policy } = context;
  checkReloadable(door, context, environment());
  const warnings = await tryAdmission(policy, hostNamed(adapter), route, launch?.agent, launch?.directory);
  saveDoor({ ...readDoor(doorFolder(door)), policy });
  // It may have been bound meanwhile, to what was on record before.
  for (const { daemon, door: id, session } of await bindingsIn(place.stateDir))
    if (id === door.id) await daemon.call('rebind', { door: id, session, policy });
  return warnings;
}
