import type { KernelServices, Section } from '../protocol.ts';
import { BYTES_PER_TOKEN, tokensIn } from '../text.ts';

const CUT = '\n[The rest is over the token budget]';

/** Gives the sections that fit a budget, the last of them cut at the end of a line or a word. It says once that some did not. */
export function fitter(kernel: KernelServices): (sections: Iterable<Section>, budget: number) => Section[] {
  let warned = false;
  return (sections, budget) => {
    const fitted: Section[] = [];
    let left = budget;
    for (const { label, text } of sections) {
      if (tokensIn(text) > left) {
        const start = Buffer.from(text).subarray(0, Math.max(0, left * BYTES_PER_TOKEN - CUT.length));
        // A paragraph may be one line.
        const end = start.includes('\n') ? start.lastIndexOf('\n') : start.lastIndexOf(' ');
        if (end > 0) fitted.push({ label, text: start.toString('utf8', 0, end) + CUT });
        if (!warned) void kernel.log({ level: 'warn', message: `token_budget runs out in ${label}.` });
        warned = true;
        break;
      }
      fitted.push({ label, text });
      left -= tokensIn(text);
    }
    return fitted;
  };
}
