import type { Untrusted } from '../config/trust/review.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { visible } from '../diagnostics/render.ts';
import { confirm } from './person.ts';
import { paint } from './report.ts';

/** Asks a person to approve a file, and records it. Throws a Refusal if that cannot be done, or they say no. */
export async function obtainTrust(
  file: string,
  trust: Untrusted,
  whenUntrusted: 'ask' | 'refuse',
  noun: 'policy' | 'agent',
): Promise<void> {
  if (trust.faults.length > 0) throw new Refusal(...trust.faults);
  const canAsk = whenUntrusted === 'ask' && process.stdin.isTTY && process.stderr.isTTY;
  if (!canAsk || !(await isApproved(file, trust, noun))) {
    const message = `This ${noun} can start programs, and it ${standing(trust)}.`;
    throw new Refusal(error('untrusted', message, { file, remedy: 'Read it, then run `reins trust`.' }));
  }
  trust.approve();
}

export const standing = ({ lastTrusted }: Untrusted) =>
  lastTrusted ? 'has changed since you trusted it, or a script it names has' : 'is not trusted yet';

const STYLES = { '+': 'green', '-': 'red', '!': 'yellow', '@': 'dim' } as const;

async function isApproved(file: string, trust: Untrusted, noun: string): Promise<boolean> {
  const lines = trust.difference.split('\n').map((line) => {
    const style = STYLES[line.charAt(0) as keyof typeof STYLES];
    return style ? paint(style, line) : line;
  });
  process.stderr.write(`${paint('bold', visible(file))} ${standing(trust)}:\n\n${lines.join('\n')}\n\n`);
  return confirm(`This ${noun} can start programs as you. Trust this one?`);
}
