import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { usualFolders } from '../../transcripts/files.ts';
import { type ConfigOption, type Context, environment, type JsonOption, loadContext } from '../context.ts';
import { replayAll } from '../replay/replay-all.ts';
import { describeSummary } from '../replay/summary.ts';

type ReplayOptions = ConfigOption & JsonOption & { readonly against?: string; readonly examples: number };

export async function replay(paths: string[], options: ReplayOptions): Promise<number> {
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined)
    throw new Refusal(error('transcript_not_found', 'There is no such file or folder.', { file: missing }));
  const context = await loadContext({ config: options.config, whenUntrusted: 'ask' });
  const other = options.against === undefined ? undefined : await replacementFor(context, options.against);
  const places = paths.length > 0 ? paths.map((path) => resolve(path)) : usualFolders(environment());
  const summary = await replayAll(places, context, other, options.examples);

  if (options.json) console.log(JSON.stringify(summary));
  else if (summary.files + summary.unreadableFiles.length > 0) console.log(describeSummary(summary));
  else console.log(visible(`There are no transcripts of Claude Code or Codex in ${places.join(', ')}.`));
  return 0;
}

/** The other policy would stand in the place of this one, so it guards the same files. */
async function replacementFor({ policy }: Context, file: string): Promise<Context> {
  const other = await loadContext({ config: file, whenUntrusted: 'refuse' });
  return { ...other, policy: { ...other.policy, protectedFiles: policy.protectedFiles } };
}
