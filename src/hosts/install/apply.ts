import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { writePrivately } from '../../process/files.ts';
import type { FileEdit } from './installer.ts';

/** What an installation did, so that a file that nobody has touched since can be put back byte for byte. */
export interface Receipt {
  readonly version: 1;
  /** By file. `before` is null for a file that did not exist; `madeFolder` is the topmost folder made for it. */
  readonly files: Readonly<
    Record<string, { readonly before: string | null; readonly after: string; readonly madeFolder?: string }>
  >;
}

const BOM = '\uFEFF';

function read(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const bytes = readFileSync(file);
  if (isUtf8(bytes)) return bytes.toString();
  throw new Refusal(error('settings_unreadable', 'This file is not UTF-8, so it was left alone.', { file }));
}

/** Runs a change on the text after its BOM, and keeps the BOM. */
function underBom<Result extends string | undefined>(
  text: string | undefined,
  change: (text: string | undefined) => Result,
) {
  const changed = change(text?.replace(/^\uFEFF/, ''));
  return (changed !== undefined && text?.startsWith(BOM) ? BOM + changed : changed) as Result;
}

/** Through a link, as dotfile managers make them, and with the file's own mode. Gives the topmost folder that it made. */
function write(file: string, text: string): string | undefined {
  const madeFolder = mkdirSync(dirname(file), { recursive: true });
  const target = existsSync(file) ? realpathSync(file) : file;
  const mode = (statSync(target, { throwIfNoEntry: false })?.mode ?? 0o644) & 0o777;
  writePrivately(target, text);
  chmodSync(target, mode);
  return madeFolder;
}

/** `stale` is installed, but not as this Reins would write it. */
export function stateOf(edits: readonly FileEdit[]): 'installed' | 'stale' | 'absent' {
  const texts = edits.map((edit) => ({ edit, text: read(edit.file) }));
  if (texts.every(({ edit, text }) => underBom(text, edit.add) === text)) return 'installed';
  return texts.some(({ edit, text }) => text !== undefined && without(edit, text) !== text) ? 'stale' : 'absent';
}

const without = (edit: FileEdit, text: string) => underBom(text, (plain) => edit.remove(plain ?? ''));

/** Works every change out before it writes any, so a file that does not parse leaves them all alone. */
export function planInstall(edits: readonly FileEdit[], earlier?: Receipt): () => Receipt {
  const planned = edits.map((edit) => {
    const text = read(edit.file);
    if (text === undefined && lstatSync(edit.file, { throwIfNoEntry: false })) {
      const message = 'This link leads to no file, so it was left alone.';
      throw new Refusal(error('settings_unreadable', message, { file: edit.file, remedy: 'Mend it or remove it.' }));
    }
    const known = earlier?.files[edit.file];
    const before =
      known && known.after === text ? known.before : text === undefined ? null : (without(edit, text) ?? null);
    return { file: edit.file, text, before, after: underBom(text, edit.add), madeFolder: known?.madeFolder };
  });
  return () => {
    const files = planned.map(({ file, text, before, after, madeFolder }) => {
      const made = after === text ? undefined : write(file, after);
      return [file, { before, after, madeFolder: made ?? madeFolder }] as const;
    });
    return { version: 1, files: Object.fromEntries(files) };
  };
}

/** Gives the files that it changed. */
export function uninstall(edits: readonly FileEdit[], receipt?: Receipt): string[] {
  const planned = edits.flatMap((edit) => {
    const text = read(edit.file);
    if (text === undefined) return [];
    const known = receipt?.files[edit.file];
    const restored = known?.after === text ? (known.before ?? undefined) : without(edit, text);
    return restored === text ? [] : [{ file: edit.file, restored }];
  });
  for (const { file, restored } of planned) {
    if (restored === undefined) rmSync(file);
    else write(file, restored);
  }
  const madeFolders = Object.values(receipt?.files ?? {}).flatMap(({ madeFolder }) => madeFolder ?? []);
  for (const { file } of planned) removeEmptyFolders(dirname(file), madeFolders);
  return planned.map(({ file }) => file);
}

function removeEmptyFolders(folder: string, madeFolders: readonly string[]): void {
  const isOurs = madeFolders.some((made) => `${folder}/`.startsWith(`${made}/`));
  if (!isOurs || !existsSync(folder) || readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  removeEmptyFolders(dirname(folder), madeFolders);
}
