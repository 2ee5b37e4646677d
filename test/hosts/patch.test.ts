import { expect, test } from 'vitest';
import { filesOfPatch } from '../../src/hosts/patch.ts';

const PATCH = `*** Begin Patch
*** Add File: new file.txt
+*** Delete File: only-text
*** Update File: src/old.ts
*** Move to: src/new.ts
@@
-*** Add File: only-text
+two
*** End of File
*** Delete File: /tmp/gone
*** End Patch`;

const FILES = [
  { access: 'write', path: 'new file.txt' },
  { access: 'edit', path: 'src/old.ts' },
  { access: 'delete', path: 'src/old.ts' },
  { access: 'write', path: 'src/new.ts' },
  { access: 'delete', path: '/tmp/gone' },
];

test('each header names a file, and added or removed lines do not', () => {
  expect(filesOfPatch(PATCH)).toEqual(FILES);
});

test.each([
  ['CRLF', PATCH.replaceAll('\n', '\r\n')],
  ['indented headers', PATCH.replace(/^\*/gm, '  *')],
  ['tight headers', PATCH.replace(/^\*\*\* (.*): /gm, '***$1:')],
  ['a here-document around it', `<<'EOF'\n${PATCH}\nEOF`],
])('%s changes nothing', (_, text) => {
  expect(filesOfPatch(text)).toEqual(FILES);
});

test('a move in one line deletes one file and writes the other', () => {
  expect(filesOfPatch('*** Move File: a.txt -> b.txt')).toEqual([
    { access: 'delete', path: 'a.txt' },
    { access: 'write', path: 'b.txt' },
  ]);
});

test('text that names no file gives none', () => {
  expect(filesOfPatch('*** Add File: \nhello')).toEqual([]);
});
