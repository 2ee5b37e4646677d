import { once } from 'node:events';
import { visible } from '../../diagnostics/render.ts';
import { limitPassed } from '../../engine/json-limits.ts';
import { LONGEST_LINE_BYTES, splitLines } from '../../process/lines.ts';
import type { ConfigOption, JsonOption } from '../context.ts';
import { CALL_SHAPE, type Judgement, openJudge } from '../judge.ts';

export async function check(
  command: string | undefined,
  options: ConfigOption & JsonOption & { agent?: string },
): Promise<number> {
  const judge = await openJudge(options, 'ask');
  if (command === undefined && process.stdin.isTTY)
    console.error(`Each line is ${CALL_SHAPE}. Ctrl-D ends. For one command: reins check 'git push --force'`);
  const batches =
    command === undefined ? splitLines(process.stdin) : [[JSON.stringify({ tool: 'bash', input: { command } })]];

  // If the reader goes away early, not every line has passed.
  process.exitCode = 1;
  let blocked = false;
  let lineNumber = 0;
  try {
    for await (const lines of batches) {
      for (const line of lines) {
        lineNumber++;
        if (line?.trim() === '') continue;
        const limit = line === undefined ? `${LONGEST_LINE_BYTES / 2 ** 20} MiB` : limitPassed(line);
        const verdict = (line && !limit && (await judge.decide(parsed(line)))) || unreadable(lineNumber, limit);
        blocked ||= verdict.decision === 'block';
        if (!process.stdout.write(`${options.json ? JSON.stringify(verdict) : describe(verdict)}\n`))
          await once(process.stdout, 'drain');
      }
    }
  } finally {
    await judge.close();
  }
  return blocked ? 1 : 0;
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line.trim());
  } catch {
    return undefined;
  }
}

/** Such a line still gets its line of output, so that the two stay in step. */
function unreadable(lineNumber: number, limit: string | undefined): Judgement {
  const fault = limit ? `over the limit of ${limit}` : `not ${CALL_SHAPE}`;
  return { decision: 'block', rule: 'unreadable_line', reason: `Line ${lineNumber} is ${fault}.` };
}

function describe({ decision, rule, reason, input, failure }: Judgement): string {
  if (decision === 'block') return `block  ${reason?.split('\n').map(visible).join('\n       ')}`;
  const change = input ? `rewritten to ${visible(JSON.stringify(input))}` : rule && `noted under ${rule}`;
  return ['allow', change, failure && `though a step failed: ${failure}`].filter(Boolean).join('  ');
}
