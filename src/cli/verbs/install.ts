import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pausedUntil } from '../../daemon/pause.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { toJson } from '../../diagnostics/render.ts';
import { planInstall, type Receipt, uninstall as undo } from '../../hosts/install/apply.ts';
import { capabilitiesOf, hostNamed } from '../../hosts/registry.ts';
import { writePrivately } from '../../process/files.ts';
import { type JsonOption, loadContext } from '../context.ts';
import { noteCoverage } from '../coverage-note.ts';
import { furnish, installationOf, projectEdits, standingDoor } from '../standing-hooks.ts';
import { tryAdmission } from '../trial.ts';

type Options = JsonOption & { readonly project?: boolean };

async function targetOf(name: string, project = false) {
  const host = hostNamed(name);
  const door = standingDoor(host, project ? 'printed' : 'installed');
  if (!project) capabilitiesOf(host, 'installed');
  const edits = project ? await projectEdits(host) : (await installationOf(door))?.edits;
  if (!edits) {
    const remedy = `Each person can use \`reins run ${host.adapter}\`.`;
    throw new Refusal(
      error('route_unsupported', `${host.title} takes no Reins hooks from a project's own files.`, { remedy }),
    );
  }
  const key = hash('sha256', edits.map(({ file }) => file).join('\0')).slice(0, 16);
  const receiptFile = join(door.place.stateDir, 'receipts', `${host.adapter}-${key}.json`);
  return { host, door, edits, receiptFile, receipt: readReceipt(receiptFile) };
}

/** A damaged one counts as none: Reins's part can still be taken out of each file. */
function readReceipt(file: string): Receipt | undefined {
  try {
    const receipt: Receipt = JSON.parse(readFileSync(file, 'utf8'));
    const isWhole = Object.values(receipt.files).every(({ before }) => before === null || typeof before === 'string');
    return receipt.version === 1 && isWhole ? receipt : undefined;
  } catch {
    return undefined;
  }
}

export async function install(name: string, { project, json }: Options): Promise<number> {
  const { host, door, edits, receiptFile, receipt } = await targetOf(name, project);
  const apply = planInstall(edits, receipt);
  const { policy } = await loadContext({ whenUntrusted: 'ask', defaultFor: () => ({ host, route: door.route }) });
  const warnings = await tryAdmission(policy, host, door.route);
  await furnish(door);
  mkdirSync(dirname(receiptFile), { recursive: true, mode: 0o700 });
  writePrivately(receiptFile, JSON.stringify(apply()));

  const files = edits.map(({ file }) => file);
  if (json) {
    console.log(JSON.stringify({ ok: true, files, diagnostics: warnings.map(toJson) }));
  } else {
    noteCoverage(host, door.route, warnings, pausedUntil(door.pauseFile));
    console.log(`Installed in ${files.join(', ')}.`);
    console.log(`New sessions of ${host.title} are covered. \`reins doctor ${host.adapter}\` proves it.`);
  }
  return 0;
}

/** The door stays, since sessions that are running still use it. */
export async function uninstall(name: string, { project, json }: Options): Promise<number> {
  const { host, edits, receiptFile, receipt } = await targetOf(name, project);
  const files = undo(edits, receipt);
  try {
    rmSync(receiptFile, { force: true });
  } catch {
    // This is the way out when the state folder is read-only, and the receipt matches no file any more.
  }
  const said =
    files.length > 0 ? `Removed from ${files.join(', ')}.` : `No Reins hooks are installed for ${host.title}.`;
  console.log(json ? JSON.stringify({ ok: true, files }) : said);
  return 0;
}
