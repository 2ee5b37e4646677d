// What a replay found: as `--json` prints it, and in words.
import { visible } from '../../diagnostics/render.ts';
import { formatTime } from '../audit-view.ts';
import type { ShownCall } from './shown-call.ts';
import type { Finding } from './tally.ts';

export type Example = Omit<ShownCall, 'input'>;

interface Counted {
  readonly count: number;
  readonly examples: readonly Example[];
}

export interface Summary {
  /** Null for the default policy. */
  readonly policy: string | null;
  readonly files: number;
  readonly calls: number;
  /** Copies of a call in resumed or forked sessions, which `calls` leaves out. */
  readonly repeats: number;
  readonly unreadableLines: number;
  readonly unreadableFiles: readonly string[];
  readonly verdicts: Readonly<Record<Finding['verdict'], number>>;
  readonly rules: readonly (Finding & Counted)[];
  readonly against?: {
    readonly policy: string;
    readonly changed: number;
    readonly changes: readonly ({ readonly from: Finding; readonly to: Finding } & Counted)[];
  };
}

const LONGEST_SUMMARY = 200;
const MOST_FILES_NAMED = 5;

/** Cut only once it is masked, since half a secret could not be told. */
export function exampleOf({ input: _, summary, ...call }: ShownCall): Example {
  return { ...call, summary: summary.length > LONGEST_SUMMARY ? `${summary.slice(0, LONGEST_SUMMARY)}…` : summary };
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

const HEADINGS = {
  blocked: 'Would have been blocked',
  rewritten: 'Would have been rewritten',
  noted: 'Would have been noted, and let through',
  failed: 'Could not be checked, because a step failed',
} as const;

export function describeSummary(summary: Summary): string {
  const { policy, files, calls, verdicts, rules, against } = summary;
  const lines = [
    `Replayed ${counted(calls, 'call')} from ${counted(files, 'transcript')} under ${policy ?? 'the default policy'}.`,
  ];
  const share = (count: number) => `${counted(count, 'call')} (${((100 * count) / calls).toFixed(1)}%)`;
  if (against) {
    lines.push(
      '',
      `${against.policy} would change ${against.changed ? `the verdict on ${share(against.changed)}` : 'no verdict'}.`,
    );
    for (const change of against.changes)
      lines.push(...describeGroup(`${describeFinding(change.from)} -> ${describeFinding(change.to)}`, change));
  } else {
    if (verdicts.blocked === 0) lines.push('', 'No rule would have blocked any of them.');
    for (const verdict of Object.keys(HEADINGS) as (keyof typeof HEADINGS)[]) {
      if (verdicts[verdict] > 0) lines.push('', `${HEADINGS[verdict]}: ${share(verdicts[verdict])}`);
      for (const group of rules.filter((each) => each.verdict === verdict))
        lines.push(...describeGroup(group.rule ?? 'no rule named', group));
    }
  }
  const gaps = describeGaps(summary);
  return [...lines, ...(gaps.length > 0 ? ['', ...gaps] : [])].map(visible).join('\n');
}

const describeFinding = ({ verdict, rule }: Finding) => (rule ? `${verdict} (${rule})` : verdict);

function describeGroup(title: string, { count, examples }: Counted): string[] {
  return [
    '',
    `  ${title}: ${counted(count, 'call')}`,
    ...examples.flatMap(({ tool, summary, time, adapter, cwd }) => [
      `    ${tool}: ${summary}`,
      `      ${[time && formatTime(Date.parse(time)), adapter, cwd].filter(Boolean).join('  ')}`,
    ]),
  ];
}

function describeGaps({ repeats, unreadableLines, unreadableFiles }: Summary): string[] {
  const lines = [];
  if (repeats > 0) lines.push(`Left out ${counted(repeats, 'repeat')} from resumed or forked sessions.`);
  if (unreadableLines > 0) lines.push(`Could not read ${counted(unreadableLines, 'line')}.`);
  if (unreadableFiles.length > 0) {
    const named = unreadableFiles.slice(0, MOST_FILES_NAMED).map((file) => `  ${file}`);
    lines.push(`Could not read ${counted(unreadableFiles.length, 'file')} as a transcript:`, ...named);
    if (unreadableFiles.length > named.length) lines.push('  --json names the rest.');
  }
  return lines;
}
