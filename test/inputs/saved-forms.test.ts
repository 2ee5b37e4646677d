// A file as people really save it means what the clean file means, or is refused with the cause.
import { describe, expect, test } from 'vitest';
import { toText } from '../../src/diagnostics/render.ts';
import { reins } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { jsonLines } from '../support/workspace.ts';
import { FORMATS, readAs, sampleText } from './formats.ts';

type Form = (text: string) => string | Uint8Array;

const HARMLESS: Record<string, Form> = {
  'a byte order mark': (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'mixed line ends': (text) => text.replace('\n', '\r\n'),
  'blank lines around it': (text) => `\n\n${text}\n\n`,
  'spaces at the end of a line': (text) => text.replace('\n', ' \t\n'),
  'no line break at the end': (text) => (text.includes(': |') ? text : text.trimEnd()),
};

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const fenced = (text: string) => `\`\`\`\n${text}\`\`\`\n`;
const conflicted = (text: string) => `<<<<<<< HEAD\n${text}=======\n>>>>>>> main\n`;

const FORBIDDEN: readonly (readonly [samples: RegExp, form: Form, cause: RegExp])[] = [
  [/\.(yaml|hcl|json)$/, utf16, /UTF-8/],
  [/\.(yaml|hcl|json)$/, (text) => Buffer.from(`${text}\u00e9`, 'latin1'), /UTF-8/],
  [/yaml|openclaw|request/, fenced, /code fence/],
  [/yaml|openclaw|request/, conflicted, /merge conflict/],
  [/yaml|openclaw|request/, () => '', /empty|no document/],
  [/openclaw|request/, (text) => text.replace(/"(\w+)"/, '“$1”'), /curly quote/],
  [/openclaw|request/, (text) => `# mine\n${text}`, /start with \/\//],
  [/hcl/, (text) => text.replaceAll('\n', '\r'), /carriage return/],
];

describe.each(FORMATS)('$sample', (format) => {
  const clean = sampleText(format.sample);

  test('means the same however it is saved', async () => {
    const folder = scratchFolder();
    const expected = await readAs(format, folder, clean);
    expect(expected.faults).toEqual([]);
    for (const [name, form] of Object.entries(HARMLESS)) {
      expect(await readAs(format, folder, form(clean)), name).toEqual(expected);
    }
    for (const [, form, cause] of FORBIDDEN.filter(([samples]) => samples.test(format.sample))) {
      const { faults } = await readAs(format, folder, form(clean));
      expect(faults.map((fault) => toText(fault)).join()).toMatch(cause);
    }
  });
});

test("check's lines mean the same however they are saved, and a misspelt tool does not pass", async () => {
  const clean = sampleText('calls.jsonl');
  const saved = Object.values(HARMLESS).map((form) => form(clean));
  const misspelt = ['BASH', 'bash ', 'ｂａｓｈ', 'File_read'].map((tool) => JSON.stringify({ tool, input: {} }));
  const input = [...saved, clean.replace('café', 'a\u2028b'), ...misspelt].join('\n');
  const { stdout } = await reins(['check', '--json'], { cwd: scratchFolder(), input });
  expect(jsonLines<{ rule: string | null }>(stdout).map(({ rule }) => rule)).toEqual([
    ...[...saved, clean].flatMap(() => ['git.reset-hard', null, 'credentials.read']),
    ...misspelt.map(() => 'unreadable_line'),
  ]);
});
