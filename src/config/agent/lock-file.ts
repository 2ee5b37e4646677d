import { filled, integer, mapOf, missingField, stringThat } from '../hcl/readers.ts';
import type { Section } from '../hcl/section.ts';
import { isExactVersion } from './constraint.ts';
import type { LockedProvider } from './model.ts';
import { isForgeAddress } from './sources.ts';

const VERSION = 1;

/** As Go names them, such as `linux_amd64`. */
export const isPlatform = (text: string) => /^[a-z\d]{1,16}_[a-z\d]{1,16}$/.test(text);

const FIELDS = {
  source: stringThat(isForgeAddress, 'It must be a repository on github.com or gitlab.com.'),
  version: stringThat(isExactVersion, 'It must be one exact version, such as 1.2.3.'),
  resolved_at: stringThat(
    (text) => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.test(text),
    'It must be a time as in RFC 3339.',
  ),
  checksums: mapOf(stringThat((text) => /^sha256:[\da-f]{64}$/.test(text), 'It must be sha256: and 64 hex digits.')),
  category: filled,
};

/** The version comes first: a newer file may be sound in ways that this reader would call faults. */
export function readLockFile(root: Section): Map<string, LockedProvider> {
  const locked = new Map<string, LockedProvider>();
  const attribute = root.body.attributes.find(({ name }) => name === 'lock_file_version');
  const version = attribute ? root.value(attribute, integer(1)) : missingField('lock_file_version', root.site);
  if (attribute && version !== undefined && version > VERSION) {
    root.site
      .child(attribute.name, attribute)
      .refuse('newer_lock_file', 'A newer Reins wrote this file. Upgrade Reins.');
  }
  if (version !== VERSION) return locked;
  root.refuseOthers(['lock_file_version'], ['provider']);
  for (const [name, section] of root.named('provider')) {
    const written = section.read(FIELDS, { required: ['source', 'version', 'resolved_at', 'checksums'] });
    const { source, version: exact, resolved_at: resolvedAt, checksums, category } = written;
    if (!source || !exact || !resolvedAt || !checksums) continue;
    if (!Object.keys(checksums).every(isPlatform)) {
      section.site.child('checksums').refuse('invalid_name', 'Each key must be a platform, such as linux_amd64.');
    }
    locked.set(name, { source, version: exact, resolvedAt, checksums, category });
  }
  return locked;
}

/** Sorted, so that the same locks give the same text. */
export function formatLockFile(locked: ReadonlyMap<string, LockedProvider>): string {
  const blocks = sorted(locked).map(([name, { source, version, resolvedAt, checksums, category }]) =>
    [
      `provider ${quoted(name)} {`,
      `  source      = ${quoted(source)}`,
      `  version     = ${quoted(version)}`,
      ...(category ? [`  category    = ${quoted(category)}`] : []),
      `  resolved_at = ${quoted(resolvedAt)}`,
      '  checksums = {',
      ...sorted(Object.entries(checksums)).map(([platform, digest]) => `    ${quoted(platform)} = ${quoted(digest)}`),
      '  }',
      '}',
    ].join('\n'),
  );
  return `${[`# Written by \`reins lock\`. Commit it.\nlock_file_version = ${VERSION}`, ...blocks].join('\n\n')}\n`;
}

function sorted<Value>(entries: Iterable<[string, Value]>): [string, Value][] {
  return [...entries].sort(([one], [other]) => (one < other ? -1 : 1));
}

function quoted(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${text.replace(/["\\$%\r\n]/g, escaped)}"`;
}
