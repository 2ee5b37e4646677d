import { DaemonClient } from '../../daemon/client.ts';
import { DEFAULT_IDLE_MS, ensureDaemon, stopDaemon } from '../../daemon/lifecycle.ts';
import { type ConfigOption, daemonPlace, type JsonOption, loadContext } from '../context.ts';
import { printTable } from '../table.ts';

type Options = ConfigOption & JsonOption;

export async function start(options: Options & { foreground?: boolean; idle?: number }): Promise<number> {
  const { place, notice } = await loadContext({ config: options.config, whenUntrusted: 'keep_last' });
  if (notice) console.error(`reins: ${notice}`);
  const idleMs = options.idle ?? DEFAULT_IDLE_MS;
  const say = (pid: number) =>
    console.log(options.json ? JSON.stringify({ running: true, pid }) : `The daemon is running, as process ${pid}.`);
  if (options.foreground) return (await import('./serve.ts')).runHere(place, idleMs, () => say(process.pid));
  say((await ensureDaemon(place, { idleMs })).card.pid);
  return 0;
}

export async function status(options: Options): Promise<number> {
  const { stateDir } = await daemonPlace(options);
  const daemon = await DaemonClient.find(stateDir);
  if (!daemon) {
    console.log(options.json ? JSON.stringify({ running: false, pid: null, stateDir }) : 'The daemon is not running.');
    return 1;
  }
  const { endpoint, startup } = daemon.card;
  const state = await daemon.call('status', {});
  if (options.json) {
    console.log(JSON.stringify({ running: true, ...state, startup, stateDir, endpoint }));
    return 0;
  }
  console.log(`Reins ${state.version} is running, as process ${state.pid}. Its state is in ${stateDir}.`);
  const rows = state.bindings.map((b) => [b.agent, b.route, b.directory, b.file ?? 'default', b.revision.slice(0, 12)]);
  if (rows.length > 0) printTable(['AGENT', 'ROUTE', 'DIRECTORY', 'POLICY', 'REVISION'], rows);
  return 0;
}

export async function stop(options: Options): Promise<number> {
  const pid = await stopDaemon((await daemonPlace(options)).stateDir);
  const said = pid ? `Stopped process ${pid}.` : 'The daemon is not running.';
  console.log(options.json ? JSON.stringify({ stopped: pid !== undefined, pid: pid ?? null }) : said);
  return 0;
}
