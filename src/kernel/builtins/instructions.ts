import { relative, resolve } from 'node:path';
import { ancestors, statOf } from '../../config/paths.ts';
import { isWithin } from '../../engine/paths.ts';
import type { Configure, Section } from '../protocol.ts';
import { messageOf } from '../text.ts';
import { findFiles } from './find-files.ts';
import { fitter } from './fit.ts';
import { Reach } from './reach.ts';
import { readText } from './text-file.ts';

const isGlob = (path: string) => /[*?[{]/.test(path);

/** The project's instructions for agents, as they were when the agent started. */
export const configure: Configure<{ paths: readonly string[] }> = async (setup) => {
  const { config, directory, project_root, kernel } = setup;
  const folders = ancestors(directory).filter((folder) => isWithin(folder, project_root));
  const globs = config.paths.filter(isGlob);
  const named = config.paths.filter((path) => !isGlob(path));
  const paths = [
    ...folders.reverse().flatMap((folder) => named.map((path) => resolve(folder, path))),
    ...(globs.length > 0 ? await findFiles(globs, directory) : []),
  ];

  const reach = new Reach(setup);
  const sections = new Map<string, Section>();
  for (const path of paths.filter(statOf)) {
    const label = relative(project_root, path);
    try {
      const file = reach.locate(path);
      // No tool call reads these, so no policy would see a link to `.env`. CLAUDE.md often links to AGENTS.md.
      if (file !== path && !file.endsWith('.md')) throw new Error('It is a link to a file that is not Markdown.');
      const text = readText(file).replaceAll('\r\n', '\n').trim();
      if (text && !sections.has(file)) sections.set(file, { label, text });
    } catch (failure) {
      await kernel.log({ level: 'warn', message: `${label} is left out. ${messageOf(failure)}` });
    }
  }
  const fit = fitter(kernel);
  return { contribute: ({ token_budget }) => ({ sections: fit([...sections.values()], token_budget) }) };
};
