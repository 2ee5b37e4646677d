import { lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../config/paths.ts';
import { attempt } from '../../process/attempt.ts';
import { writePrivately } from '../../process/files.ts';
import type { Configure } from '../protocol.ts';
import { fitter } from './fit.ts';
import { Reach } from './reach.ts';
import { readText } from './text-file.ts';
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

  /** Read one by one, since the budget may end before they do. One that is not text is passed over. */
  function* notes() {
    const place = folder();
    const files = (statOf(place) ? readdirSync(place) : [])
      .filter((file) => file.endsWith('.md'))
      .map((file) => ({ file, stats: lstatSync(join(place, file), { throwIfNoEntry: false }) }))
      .flatMap(({ file, stats }) => (stats?.isFile() ? { file, at: stats.mtimeMs } : []))
      .sort((one, other) => other.at - one.at);
    for (const { file } of files) {
      const text = attempt(() => readText(join(place, file)).trim());
      if (text) yield { label: `Your note ${file.slice(0, -3)}`, text };
    }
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
