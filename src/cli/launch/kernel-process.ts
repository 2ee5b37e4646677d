import type { Booted } from '../../kernel/boot.ts';
import type { Summary } from '../../kernel/conversation.ts';
import { printable } from '../../kernel/text.ts';
import type { JsonOption } from '../context.ts';
import type { AgentProcess, Exit } from './agent-process.ts';

const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'] as const;

/** Runs the kernel in this process, as a launcher would see an agent in another. */
export function startKernel({ conversation, headless, close }: Booted, options: JsonOption): AgentProcess {
  let signal: NodeJS.Signals | null = null;
  for (const name of ENDING_SIGNALS) {
    // Only the first is handled, so a second ends a process that is slow to stop.
    process.once(name, () => {
      signal = name;
      conversation.end();
    });
  }
  process[headless ? 'once' : 'on']('SIGINT', conversation.interrupt);

  async function run(): Promise<Exit> {
    const summary = await conversation.run().finally(close);
    await print(summary, headless, options);
    if (summary.status === 'cancelled') return { status: null, signal: signal ?? 'SIGINT' };
    return { status: summary.status === 'completed' ? 0 : 1, signal: null };
  }
  return { pid: process.pid, exited: run(), end: conversation.end };
}

async function print(summary: Summary, headless: boolean, { json }: JsonOption): Promise<void> {
  const { session, status, answer, note, used } = summary;
  const { unpriced, cost_usd, ...usage } = used;
  if (note && !json) console.error(`reins: ${printable(note)}`);
  if (!json && (!headless || status !== 'completed')) console.error(`To go on: reins agent --resume ${session}`);
  const report = {
    ok: status === 'completed',
    session,
    status,
    answer,
    note,
    usage,
    cost_usd: unpriced ? null : cost_usd,
  };
  const line = json ? JSON.stringify(report) : process.stdout.isTTY ? printable(answer) : answer;
  // The process exits next, and would not wait for a pipe.
  if (line) await new Promise((written) => process.stdout.write(line.replace(/\n?$/, '\n'), written));
}
