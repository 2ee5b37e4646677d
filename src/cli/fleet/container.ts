// The verbs that a Compute runs in an Agent's container.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { containerFolder } from '../../fleet/runtime/folder.ts';
import { answer } from '../../fleet/runtime/inside.ts';
import { keep as keepPart } from '../../fleet/runtime/keeper.ts';
import type { Place } from '../../fleet/runtime/place.ts';
import { replyOf } from '../../fleet/runtime/questions.ts';
import { eachLine } from '../../process/lines.ts';

function here(): Place {
  const folder = containerFolder(homedir());
  // On the volume, so that a start after the first is quicker.
  const NODE_COMPILE_CACHE = join(folder.home, '.cache/node');
  return { folder, env: { NODE_COMPILE_CACHE, ...process.env, XDG_STATE_HOME: dirname(folder.daemonState) } };
}

export async function keep(bundle: string, options: { try?: boolean }): Promise<number> {
  return keepPart(here(), bundle, { isTry: Boolean(options.try) });
}

export async function inside(): Promise<number> {
  const { value: line } = await eachLine(process.stdin).next();
  process.stdin.destroy();
  console.log(JSON.stringify(await replyOf(answer(here(), JSON.parse(line)))));
  return 0;
}
