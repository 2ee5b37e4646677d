import { existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../engine/call.ts';
import { claudeTranscripts } from './claude.ts';
import { codexTranscripts } from './codex.ts';
import type { TranscriptFormat } from './format.ts';

export const FORMATS: readonly TranscriptFormat[] = [claudeTranscripts, codexTranscripts];

export interface TranscriptFile {
  readonly path: string;
  readonly bytes: number;
  /** Milliseconds since 1970. */
  readonly changedAt: number;
}

const TRANSCRIPT_NAME = /\.jsonl(\.zst)?$/;

export function usualFolders(env: Environment, formats = FORMATS): string[] {
  return formats.flatMap((format) => format.folders(env, env.HOME ?? homedir()));
}

/** Each of `paths` that is a file, and the transcripts under each that is a folder: once each, oldest first. */
export function listTranscripts(paths: readonly string[]): { files: TranscriptFile[]; unreadable: string[] } {
  const files: TranscriptFile[] = [];
  const unreadable: string[] = [];
  const visited = new Set<string>();
  const visit = (path: string, isWanted: (stats: Stats) => boolean) => {
    try {
      const stats = statSync(path);
      const inode = `${stats.dev} ${stats.ino}`;
      if (visited.has(inode) || !(stats.isDirectory() || isWanted(stats))) return;
      visited.add(inode);
      if (!stats.isDirectory()) files.push({ path, bytes: stats.size, changedAt: stats.mtimeMs });
      else
        for (const name of readdirSync(path))
          visit(join(path, name), (each) => each.isFile() && TRANSCRIPT_NAME.test(name));
    } catch {
      // A link to nothing is no loss.
      if (existsSync(path)) unreadable.push(path);
    }
  };
  for (const path of paths) visit(path, () => true);
  return { files: files.sort((one, other) => one.changedAt - other.changedAt), unreadable };
}
