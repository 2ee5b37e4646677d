import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Launch } from '../../hosts/host.ts';

/** Makes a launch's links into its folder. */
export function makeLinks(links: Launch['links'], folder: string): void {
  for (const [link, target] of Object.entries(links ?? {})) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(folder, target), link);
  }
}

/** Once the launch's folder is gone: removes its links, and any beside them that a killed launcher left. */
export function removeDeadLinks(links: Launch['links'], folder: string): void {
  for (const parent of Object.keys(links ?? {})
    .map(dirname)
    .filter(existsSync)) {
    for (const entry of readdirSync(parent, { withFileTypes: true })) {
      const link = join(parent, entry.name);
      if (!entry.isSymbolicLink() || existsSync(link)) continue;
      try {
        if (readlinkSync(link).startsWith(`${dirname(folder)}/`)) rmSync(link);
      } catch {
        // Another launch has just removed it.
      }
    }
  }
}
