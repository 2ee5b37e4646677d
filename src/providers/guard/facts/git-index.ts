// Git's index, read to tell whether a tracked file has been edited. The format is in gitformat-index(5).
import { readFileSync } from 'node:fs';
import { attempt } from '../../../process/attempt.ts';
import { ownGitFolder, statusOf } from './disk.ts';

const LARGEST_READ = 16 * 1024 * 1024;
const HEADER_BYTES = 12;
/** Where an entry's fields are. */
const AT = { mtime: 8, nanoseconds: 12, size: 36, id: 40, flags: 60, name: 62 };
const HAS_MORE_FLAGS = 0x4000;

const smallFile = (path: string) => {
  const stats = statusOf(path);
  return stats?.isFile() && stats.size <= LARGEST_READ ? attempt(() => readFileSync(path)) : undefined;
};

function* entriesOf(index: Buffer): Generator<{ name: string; entry: Buffer }> {
  const version = index.readUInt32BE(4);
  let name = Buffer.alloc(0);
  for (let [at, left] = [HEADER_BYTES, index.readUInt32BE(8)]; left > 0; left--) {
    const entry = index.subarray(at);
    let start = AT.name + (entry.readUInt16BE(AT.flags) & HAS_MORE_FLAGS ? 2 : 0);
    // Version 4 gives how much to drop from the last name, and what to add.
    let dropped = version === 4 ? entry.readUInt8(start++) & 127 : name.length;
    while (version === 4 && entry.readUInt8(start - 1) & 128)
      dropped = ((dropped + 1) << 7) | (entry.readUInt8(start++) & 127);
    const end = entry.indexOf(0, start);
    if (end < 0) return;
    name = Buffer.concat([name.subarray(0, name.length - dropped), entry.subarray(start, end)]);
    yield { name: name.toString(), entry };
    at += version === 4 ? end + 1 : (end + 8) & ~7;
  }
}

function isEdited(path: string, entry: Buffer): boolean {
  const stats = statusOf(path);
  if (!stats?.isFile()) return false;
  if (stats.size !== entry.readUInt32BE(AT.size)) return true;
  const indexedMs = entry.readUInt32BE(AT.mtime) * 1000 + entry.readUInt32BE(AT.nanoseconds) / 1e6;
  const content = Math.abs(stats.mtimeMs - indexedMs) < 0.01 ? undefined : smallFile(path);
  if (!content) return false;
  const id = process
    .getBuiltinModule('node:crypto')
    .createHash('sha1')
    .update(`blob ${content.length}\0`)
    .update(content);
  return !id.digest().equals(entry.subarray(AT.id, AT.flags));
}

/** Whether a tracked file that `isNamed` has changes that are not staged. False if the index cannot be read. */
export function hasUnstagedChange(project: string, isNamed: (path: string) => boolean): boolean {
  const index = smallFile(`${ownGitFolder(project)}/index`);
  const search = () => {
    for (const { name, entry } of index ? entriesOf(index) : []) {
      if (isNamed(`${project}/${name}`) && isEdited(`${project}/${name}`, entry)) return true;
    }
    return false;
  };
  return attempt(search) ?? false;
}
