import { relative } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { statOf } from '../../config/paths.ts';
import type { Configure } from '../protocol.ts';
import { findFiles } from './find-files.ts';
import { Reach } from './reach.ts';
import { readText } from './text-file.ts';
import { flag, text, toolset } from './toolset.ts';

const MOST_RESULTS = 200;
const READ_ONLY = { kind: 'data_source', risk: 'read_only', concurrency: { safe: true } } as const;
const SKIPS = 'It passes over hidden files, links and what git ignores.';

interface Grep {
  readonly pattern: string;
  readonly path?: string;
  readonly glob?: string;
  readonly ignore_case?: boolean;
}

export const configure: Configure<{ roots: readonly string[] }> = (setup) => {
  const reach = new Reach(setup, setup.config.roots);
  const shown = (file: string) => relative(setup.directory, file);
  async function filesIn(path: string, glob: string): Promise<string[]> {
    const start = reach.locate(path);
    if (!statOf(start)) throw new Error('There is no such file or folder.');
    if (glob.startsWith('/') || glob.includes('..')) throw new Error('A glob stays in its folder. Give path instead.');
    if (statOf(start)?.isFile()) return [start];
    return findFiles([glob.includes('/') ? glob : `**/${glob}`], start);
  }

  return toolset(
    {
      name: 'glob',
      description: `Lists the files whose paths match a glob. ${SKIPS}`,
      ...READ_ONLY,
      required: { pattern: text('Such as *.ts, which matches at any depth, or src/**/*.ts.') },
      optional: { path: text('The folder to look in.') },
      async run({ pattern, path = '.' }: { pattern: string; path?: string }) {
        const files = (await filesIn(path, pattern)).slice(0, MOST_RESULTS + 1);
        return listed(files.filter((file) => reach.holds(file)).map(shown));
      },
    },
    {
      name: 'grep',
      description: `Shows the lines that match a regular expression. ${SKIPS}`,
      ...READ_ONLY,
      required: { pattern: text('In RE2 syntax.') },
      optional: {
        path: text('The file or folder to search.'),
        glob: text('Search only the files that match, such as *.ts.'),
        ignore_case: flag('Match capital and small letters alike.'),
      },
      async run({ pattern, path = '.', glob = '*', ignore_case }: Grep, { signal }) {
        // It takes linear time, whatever the model writes.
        const { RE2JS } = await import('re2js');
        const expression = RE2JS.compile(pattern, ignore_case ? RE2JS.CASE_INSENSITIVE : 0);
        const hits: string[] = [];
        for (const file of await filesIn(path, glob)) {
          if (hits.length > MOST_RESULTS) break;
          await breathe(undefined, { signal });
          linesOf(reach, file).forEach((line, at) => {
            if (hits.length <= MOST_RESULTS && expression.test(line)) hits.push(`${shown(file)}:${at + 1}:${line}`);
          });
        }
        return listed(hits);
      },
    },
  );
};

/** None for a file that is not text. */
function linesOf(reach: Reach, file: string): string[] {
  try {
    return readText(reach.locate(file))
      .replace(/^\uFEFF|\r?\n$/g, '')
      .split(/\r?\n/);
  } catch {
    return [];
  }
}

function listed(lines: readonly string[]): string {
  const more = lines.length > MOST_RESULTS ? ['[There are more. Narrow the search]'] : [];
  return [...lines.slice(0, MOST_RESULTS), ...more].join('\n') || '[Nothing matches]';
}
