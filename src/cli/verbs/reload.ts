import { resolve } from 'node:path';
import { DaemonClient } from '../../daemon/client.ts';
import type { BindingStatus } from '../../daemon/control.ts';
import { type Door, doorsIn, saveDoor } from '../../daemon/door.ts';
import { type Diagnostic, Refusal } from '../../diagnostics/diagnostic.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { type ConfigOption, daemonPlace, type JsonOption, loadContext } from '../context.ts';
import { report } from '../report.ts';
import { tryAdmission } from '../trial.ts';

/** Puts each running agent, and each printed hook, under its policy file as it is now. With `--config`, only those of that file. */
export async function reload(options: ConfigOption & JsonOption): Promise<number> {
  const { stateDir } = await daemonPlace(options);
  const isWanted = (file: string | undefined) => options.config === undefined || file === resolve(options.config);
  const daemon = await DaemonClient.find(stateDir);
  const bindings = (await daemon?.call('status', {}))?.bindings.filter(({ file }) => isWanted(file)) ?? [];
  const restingDoors = doorsIn(stateDir).filter(
    (door) =>
      !door.launch && door.policy && isWanted(door.policy.file) && !bindings.some((each) => each.door === door.id),
  );

  const diagnostics = new Map<string, Diagnostic>();
  const note = (found: readonly Diagnostic[]) => {
    for (const each of found) diagnostics.set(JSON.stringify(each), each);
  };
  let reloaded = 0;
  const tasks = [
    ...(daemon ? bindings.map((binding) => () => rebind(daemon, binding)) : []),
    ...restingDoors.map((door) => () => repin(door)),
  ];
  for (const task of tasks) {
    try {
      note(await task());
      reloaded++;
    } catch (failure) {
      if (!(failure instanceof Refusal)) throw failure;
      note(failure.diagnostics);
    }
  }
  const status = report([...diagnostics.values()], options);
  if (!options.json)
    console.log(`Reloaded ${reloaded} of ${tasks.length}.${status ? ' The rest keep the policy that they had.' : ''}`);
  return status;
}

async function rebind(daemon: DaemonClient, { door, session, origin, file, directory, adapter, route }: BindingStatus) {
  const { policy } = await loadContext({
    config: origin === 'named' ? file : undefined,
    directory,
    whenUntrusted: 'ask',
    defaultFor: () => ({ host: hostNamed(adapter), route }),
  });
  return daemon.call('rebind', { door, session, policy });
}

/** A printed hook that no session is using has no binding, only the policy on its record. */
async function repin(door: Door): Promise<readonly Diagnostic[]> {
  const { policy } = await loadContext({ config: door.policy?.file, whenUntrusted: 'refuse' });
  const warnings = await tryAdmission(policy, hostNamed(door.adapter), door.route);
  saveDoor({ ...door, policy });
  return warnings;
}
