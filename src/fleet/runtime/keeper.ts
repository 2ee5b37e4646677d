// The main process of an Agent's container. It ends when the part does, and the Compute starts it again.
import { lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { cardFile } from '../../daemon/control.ts';
import { doorsIn, removeDoor } from '../../daemon/door.ts';
import { stopDaemon } from '../../daemon/lifecycle.ts';
import { writePrivately } from '../../process/files.ts';
import { ComputeFailure, type Observed } from '../compute/driver.ts';
import { lockFolder, textOf } from './folder.ts';
import { REFUSED_STATUS, refusalLine } from './keeper-exit.ts';
import { BUNDLE_FILES, type Bundle, CONTAINER } from './launch.ts';
import { appendToLog } from './log.ts';
import { type Place, placeBundle, removeRevisions } from './place.ts';
import { requireInstalled } from './roles.ts';
import { runOnce } from './run.ts';
import { standingOf } from './standing.ts';

/** Gives the exit status: 0 only if it was told to end, or if a try succeeded. */
export async function keep(place: Place, bundleFolder: string, { isTry }: { isTry: boolean }): Promise<number> {
  const ending = new AbortController();
  // The copy on the volume outlives the container.
  const log = (line: string) => {
    console.log(line);
    appendToLog(place.folder.log, line);
  };
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => ending.abort());
  try {
    const bundle = readBundle(bundleFolder);
    requireInstalled(bundle.launch, place.env);
    if (isTry) await placeBundle(place, { ...bundle, workspaceFiles: undefined });
    else await serve(place, bundle, log, ending.signal);
    return isTry || ending.signal.aborted ? 0 : 1;
  } catch (failure) {
    const isFinal = failure instanceof ComputeFailure;
    log(isFinal ? refusalLine(failure) : `reins: ${(failure as Error).message}`);
    return isFinal ? REFUSED_STATUS : 1;
  }
}

function readBundle(folder: string): Bundle {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const launch = JSON.parse(read(BUNDLE_FILES.launch));
  if (launch.version !== 1) {
    throw new ComputeFailure('IMAGE_TOO_OLD', "The image's Reins is older than the control plane's. Build it again.");
  }
  const workspaceFiles = JSON.parse(textOf(join(folder, BUNDLE_FILES.workspaceFiles)) ?? 'null') ?? undefined;
  return { launch, config: JSON.parse(read(BUNDLE_FILES.config)), policy: read(BUNDLE_FILES.policy), workspaceFiles };
}

async function serve(place: Place, bundle: Bundle, log: (line: string) => void, ending: AbortSignal): Promise<void> {
  const { folder } = place;
  const { revisionId } = bundle.launch;
  mkdirSync(folder.root, { recursive: true, mode: 0o700 });
  const lock = lockFolder(folder);
  if (!lock) throw new Error("Another container is using this Agent's volume.");
  // They name processes of an earlier container, whose ids this one will use again.
  for (const door of doorsIn(folder.daemonState)) removeDoor(door);
  for (const file of [cardFile(folder.daemonState), folder.record]) rmSync(file, { force: true });
  removeRevisions(folder, revisionId);
  // A policy that was reloaded is newer than the bundle's.
  await placeBundle(place, { ...bundle, policy: textOf(folder.policyOf(revisionId)) ?? bundle.policy });
  // A Configuration may call the workspace by this path too.
  const link = join(folder.home, 'workspace');
  if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(folder.workspace, link);
  writePrivately(folder.current, revisionId);

  const status = createServer(async ({ url }, response) => {
    if (url !== '/readyz') return void response.writeHead(404).end();
    const { state, policyDigest } = await standingOf(folder).catch((): Observed => ({ state: 'starting' }));
    response.statusCode = state === 'ready' ? 200 : 503;
    response.end(JSON.stringify({ state, policyDigest }));
  }).listen(bundle.launch.statusPort ?? CONTAINER.statusPort);
  await runOnce(place, { revisionId, exits: 0, log, ending });
  status.close().closeAllConnections();
  await stopDaemon(folder.daemonState);
  lock.close();
}
