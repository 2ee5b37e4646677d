import { isDeepStrictEqual } from 'node:util';
import { hostNamed } from '../../hosts/registry.ts';
import { listTranscripts } from '../../transcripts/files.ts';
import { type PlacedCall, TranscriptReader } from '../../transcripts/read.ts';
import { Repeats } from '../../transcripts/repeats.ts';
import type { Context } from '../context.ts';
import { DryRun } from '../dry-run.ts';
import { ProgressLine } from './progress.ts';
import { show } from './shown-call.ts';
import { counted, exampleOf, type Summary } from './summary.ts';
import { type Finding, findingOf, type Group, Tally } from './tally.ts';

/** Judges each call of the transcripts in `places`, and compares the verdicts with those of `other` if there is one. */
export async function replayAll(
  places: readonly string[],
  context: Context,
  other: Context | undefined,
  mostExamples: number,
): Promise<Summary> {
  const { files, unreadable } = listTranscripts(places);
  const totalBytes = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const totals = { calls: 0, repeats: 0 };
  const verdicts = { allowed: 0, noted: 0, rewritten: 0, blocked: 0, failed: 0 };
  const rules = new Tally<Finding>(mostExamples);
  const changes = new Tally<{ from: Finding; to: Finding }>(mostExamples);
  const repeats = new Repeats();
  const progress = new ProgressLine(() => {
    const percent = Math.min(100, Math.floor((100 * reader.bytes) / (totalBytes || 1)));
    return `Replaying: ${percent}%, ${counted(totals.calls, 'call')}`;
  });
  const reader = new TranscriptReader(progress.update);
  const [dryRun, otherRun] = [new DryRun(context), other && new DryRun(other)];

  try {
    for (const { path } of files) {
      for await (const call of reader.callsIn(path)) {
        if (repeats.meet(call.identity)) {
          totals.repeats++;
          continue;
        }
        totals.calls++;
        const from = await judge(dryRun, call);
        verdicts[from.verdict]++;
        if (from.verdict !== 'allowed') rules.add(from, call);
        const to = otherRun && (await judge(otherRun, call));
        if (to && !isDeepStrictEqual(from, to)) changes.add({ from, to }, call);
        progress.update();
      }
    }
  } finally {
    progress.clear();
    await Promise.all([dryRun.close(), otherRun?.close()]);
  }

  const plans = [context.plan, ...(other ? [other.plan] : [])];
  const listed = <Label>({ label, count, examples }: Group<Label>) => ({
    ...label,
    count,
    examples: examples.map((call) => exampleOf(show(call, plans))),
  });
  return {
    policy: context.policy.file ?? null,
    files: files.length,
    ...totals,
    unreadableLines: reader.unreadableLines,
    unreadableFiles: [...unreadable, ...reader.unreadableFiles],
    verdicts,
    rules: rules.groups().map(listed),
    against: other && {
      policy: other.policy.file ?? '',
      changed: changes.groups().reduce((sum, { count }) => sum + count, 0),
      changes: changes.groups().map(listed),
    },
  };
}

async function judge(dryRun: DryRun, recorded: PlacedCall): Promise<Finding> {
  const { adapter, sessionId, callId, directory, cwd, tool: name, input } = recorded;
  const host = hostNamed(adapter);
  const native = { session_id: sessionId, cwd, tool_name: name, tool_input: input, tool_use_id: callId };
  const tool = host.tools.call(name, input, callId);
  return findingOf(await dryRun.decide(host, directory, { event: 'tool.before', sessionId, cwd, tool, native }));
}
