import { lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../config/paths.ts';
import { writePrivately } from '../../process/files.ts';
import type { Configure } from '../protocol.ts';
import { fitter } from './fit.ts';
import { Reach, readText } from './reach.ts';
import { text, toolset } from './toolset.ts';

const name = { ...text('In small letters, digits and hyphens.'), pattern: '^[a-z0-9][a-z0-9-]{0,63}$' };

interface Note {
  readonly name: string;
  readonly text: string;
}

/** Notes that outlast a session, a Markdown file each. The newest are recalled first. */
export const configure: Configure<{ directory: string }> = (setup) => {
  const { directory } = setup.config;
  // A folder in the project must not be a link out of it. One that is named outright is the user's choice.
  const reach = new Reach(setup, /^[/~]|^\.\./.test(directory) ? [directory] : []);
  const folder = () => reach.locate(directory);
  const fileOf = (note: Pick<Note, 'name'>) => join(folder(), `${note.name}.md`);
  const fit = fitter(setup.kernel);

  function notes() {
    const files = statOf(folder()) ? readdirSync(folder()).filter((file) => file.endsWith('.md')) : [];
    return files
      .map((file) => ({ file, stats: lstatSync(join(folder(), file)) }))
      .filter(({ stats }) => stats.isFile())
      .sort((one, other) => other.stats.mtimeMs - one.stats.mtimeMs)
      .map(({ file }) => ({ label: `Your note ${file.slice(0, -3)}`, text: readText(join(folder(), file)).trim() }));
  }

  folder();
  return {
    recall: ({ token_budget }) => ({ sections: fit(notes(), token_budget) }),
    ...toolset(
      {
        name: 'remember',
        description: 'Keeps a note for later sessions. It replaces any note of the same name.',
        kind: 'resource',
        risk: 'low',
        required: { name, text: text('What to remember.') },
        preview: (note: Note) => `${note.name}: ${note.text}`,
        run(note: Note) {
          mkdirSync(folder(), { recursive: true });
          writePrivately(fileOf(note), `${note.text}\n`);
          return 'Remembered.';
        },
      },
      {
        name: 'forget',
        description: 'Removes a note.',
        kind: 'resource',
        risk: 'low',
        required: { name },
        preview: (note: Pick<Note, 'name'>) => `${note.name}: ${readText(fileOf(note))}`,
        run(note: Pick<Note, 'name'>) {
          if (!statOf(fileOf(note))) throw new Error('There is no such note.');
          rmSync(fileOf(note));
          return 'Forgotten.';
        },
      },
    ),
  };
};
