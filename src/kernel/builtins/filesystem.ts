import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from '../../config/paths.ts';
import type { Configure } from '../protocol.ts';
import { Reach } from './reach.ts';
import { overwrite, readText } from './text-file.ts';
import { type BuiltinTool, count, flag, text, toolset } from './toolset.ts';

/** Under what the kernel passes on, so that a page is never cut in its middle. */
const PAGE_LENGTH = 32_000;
const DIFF_MS = 1000;
const path = text('Absolute, or relative to the working directory.');

interface Edit {
  readonly path: string;
  readonly old_text: string;
  readonly new_text: string;
  readonly replace_all?: boolean;
}

export const configure: Configure<{ roots: readonly string[] }> = (setup) => {
  const reach = new Reach(setup, setup.config.roots);

  /** A tool that works out a file's new text, so that the diff that is shown is the change that is made. */
  const change = <Input extends { readonly path: string }>(textOf: (input: Input, file: string) => string) =>
    ({
      kind: 'resource',
      risk: 'moderate',
      async preview(input) {
        const file = reach.locate(input.path);
        const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
        const [oldName, oldText] = statOf(file) ? [file, readText(file)] : ['/dev/null', ''];
        const options = { timeout: DIFF_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
        return createTwoFilesPatch(oldName, file, oldText, textOf(input, file), undefined, undefined, options) ?? '';
      },
      run(input) {
        const file = reach.locate(input.path);
        if (statOf(file)?.isFile() === false) throw new Error('That is not a regular file.');
        const content = textOf(input, file);
        mkdirSync(dirname(file), { recursive: true });
        overwrite(file, content);
        return `Wrote ${input.path}.`;
      },
    }) satisfies Partial<BuiltinTool<Input>>;

  return toolset(
    {
      name: 'read_file',
      description: 'Reads a text file. A long one comes a page at a time.',
      kind: 'data_source',
      risk: 'read_only',
      concurrency: { safe: true },
      required: { path },
      optional: { offset: count('The first line to read.'), limit: count('The most lines to read.') },
      run: (input: { path: string; offset?: number; limit?: number }) =>
        page(readText(reach.locate(input.path)), input.offset, input.limit),
    },
    {
      name: 'write_file',
      description: 'Creates a file, with its folders, or replaces all of its text.',
      required: { path, content: text('The whole text.') },
      ...change(({ content }: { path: string; content: string }) => content),
    },
    {
      name: 'edit_file',
      description: 'Replaces a piece of a file. The piece must occur just once, unless replace_all is set.',
      required: { path, old_text: { ...text('Exactly as it stands.'), minLength: 1 }, new_text: text('In its place.') },
      optional: { replace_all: flag('Replace each occurrence.') },
      ...change((edit: Edit, file) => edited(readText(file), edit)),
    },
  );
};

function page(content: string, offset = 1, limit = Number.POSITIVE_INFINITY): string {
  if (content === '') return '[The file is empty]';
  const lines = content.split(/(?<=\n)/);
  if (offset > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  let [shown, next] = ['', offset];
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    if (shown && shown.length + line.length > PAGE_LENGTH) break;
    shown += line;
    next++;
  }
  return next > lines.length ? shown : `${shown}[The file has ${lines.length} lines. Read on with offset ${next}]`;
}

function edited(content: string, { old_text, new_text, replace_all }: Edit): string {
  // A model writes a line's end as LF, whatever the file has.
  const isCrlf = content.includes('\r\n') && !/(?<!\r)\n/.test(content);
  const asInFile = (piece: string) => (isCrlf ? piece.replace(/\r?\n/g, '\r\n') : piece);
  const pieces = content.split(asInFile(old_text));
  if (pieces.length === 1) throw new Error('old_text is not in the file.');
  if (pieces.length > 2 && !replace_all) {
    throw new Error(`old_text occurs ${pieces.length - 1} times. Give more of it, or set replace_all.`);
  }
  return pieces.join(asInFile(new_text));
}
