import { basename } from 'node:path';
import { type BlockedCall, GRANT_LIFETIME_MS, unknownBlock } from '../daemon/grants.ts';
import { visible } from '../diagnostics/render.ts';
import { formatTime } from './audit-view.ts';
import type { JsonOption } from './context.ts';
import { confirm } from './person.ts';
import { printTable } from './table.ts';

const LISTED_CHARACTERS = 70;

export interface AllowOptions extends JsonOption {
  readonly session?: boolean;
  readonly yes?: boolean;
}

/** Lists the recent blocks, or shows the one with this id and grants it if the person agrees. */
export async function answerBlock(
  recent: readonly BlockedCall[],
  id: string | undefined,
  options: AllowOptions,
  allow: (scope: 'once' | 'session', id: string) => Promise<unknown>,
): Promise<number> {
  if (id === undefined) {
    if (options.json) console.log(JSON.stringify({ blocks: recent }));
    else list(recent);
    return 0;
  }

  const call = recent.find((each) => each.id === id);
  if (!call) throw unknownBlock();
  show(call);
  const minutes = GRANT_LIFETIME_MS / 60_000;
  const grant = options.session
    ? 'what these rules stopped here, for the rest of that session'
    : `this exact call once in that session, within ${minutes} minutes`;
  const allowed = options.yes || (await confirm(`Allow ${grant}?`));
  const scope = options.session ? 'session' : 'once';
  if (allowed) await allow(scope, id);
  const said = allowed ? `Allowed ${grant}. Ask the agent to try again.` : 'Nothing was allowed.';
  console.log(options.json ? JSON.stringify({ allowed, id, scope }) : said);
  return allowed ? 0 : 1;
}

function list(recent: readonly BlockedCall[]): void {
  if (recent.length === 0) {
    console.log('Nothing has been blocked lately.');
    return;
  }
  const brief = (text: string) => (text.length > LISTED_CHARACTERS ? `${text.slice(0, LISTED_CHARACTERS)}…` : text);
  printTable(
    ['ID', 'TIME', 'AGENT', 'PROJECT', 'RULE', 'CALL'],
    recent.map((call) => [
      call.id,
      formatTime(call.time),
      call.agent,
      basename(call.project),
      call.blocks[0]?.reasonCode ?? '',
      brief(call.shown),
    ]),
  );
}

function show({ agent, cwd, time, tool, shown, blocks }: BlockedCall): void {
  const lines = [
    `At ${formatTime(time)}, ${agent} called ${tool} in ${cwd}:`,
    '',
    ...shown.split('\n').map((line) => `    ${line}`),
    '',
    ...blocks.map(
      ({ reasonCode, target }) => `Stopped by ${reasonCode ?? 'a provider'}${target ? `, for ${target}` : ''}.`,
    ),
  ];
  console.error(lines.map(visible).join('\n'));
}
