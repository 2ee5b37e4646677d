import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { listTranscripts, usualFolders } from '../../transcripts/files.ts';
import { type PlacedCall, TranscriptReader } from '../../transcripts/read.ts';
import { Repeats } from '../../transcripts/repeats.ts';
import { type ConfigOption, type Context, environment, type JsonOption, loadContext } from '../context.ts';
import { DryRun } from '../dry-run.ts';
import { ProgressLine } from '../replay/progress.ts';
import { show } from '../replay/shown-call.ts';
import { counted, describeSummary, exampleOf, type Summary } from '../replay/summary.ts';
import { type Finding, findingOf, type Group, Tally } from '../replay/tally.ts';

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

async function replayAll(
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
