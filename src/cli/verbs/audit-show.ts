import { hasStore } from '../../audit/database.ts';
import { AuditReader } from '../../audit/reader.ts';
import { type AuditRow, auditRowJson } from '../../audit/record.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import type { StepRecord } from '../../engine/decision.ts';
import { isObject } from '../../engine/json.ts';
import { FORMATS, usualFolders } from '../../transcripts/files.ts';
import { findCall } from '../../transcripts/find.ts';
import type { PlacedCall } from '../../transcripts/read.ts';
import { formatTime } from '../audit-view.ts';
import { type ConfigOption, environment, type JsonOption, loadContext } from '../context.ts';
import { type ShownCall, show } from '../replay/shown-call.ts';
import { formatRow, printTable } from '../table.ts';

export async function auditShow(id: number, { config, json }: ConfigOption & JsonOption): Promise<number> {
  const { plan, place } = await loadContext({ config, whenUntrusted: 'keep_last' });
  const [row] = hasStore(place.stateDir) ? new AuditReader(place.stateDir).rows({ id }) : [];
  if (!row)
    throw new Refusal(
      error('row_not_found', 'The record has no row of this id.', { remedy: '`reins audit` lists them.' }),
    );

  const found = await lookUp(row);
  const transcript =
    typeof found === 'string'
      ? { found: false as const, reason: found }
      : { found: true as const, ...show(found, [plan]) };
  if (json) {
    console.log(JSON.stringify({ ...auditRowJson(row), transcript }));
  } else {
    printRow(row);
    console.log(['', ...(transcript.found ? describeCall(transcript) : [transcript.reason])].map(visible).join('\n'));
  }
  return 0;
}

/** The call, or a sentence that says why it cannot be shown. */
async function lookUp({ adapter, session, call, tool, time }: AuditRow): Promise<PlacedCall | string> {
  if (tool === null) return 'This row is not about a tool call.';
  const cannot = 'The call cannot be shown:';
  const formats = FORMATS.filter((format) => format.adapter === adapter);
  if (formats.length === 0) return `${cannot} Reins reads the transcripts of Claude Code and Codex only.`;
  if (session === null || call === null) return `${cannot} the agent gave no session or call id with it.`;
  const folders = usualFolders(environment(), formats);
  const found = await findCall(folders, { sessionId: session, callId: call, time });
  if (found === 'no_call')
    return `${cannot} the session's transcript does not hold it. The agent may not have written it down, or not yet.`;
  if (found !== 'no_session') return found;
  return `${cannot} ${folders.join(' or ')} has no transcript of this session. It was not saved, is gone, or is kept under another CLAUDE_CONFIG_DIR or CODEX_HOME.`;
}

const LABEL_WIDTH = 8;
const milliseconds = (micros: number) => (micros / 1000).toFixed(2);

function printRow(row: AuditRow): void {
  const { id, time, event, verdict, rule, failure, agent, project, session, tool, call, micros, revision } = row;
  const fields = { id, time: formatTime(time), event, verdict, rule, failure, agent, project, session, tool, call };
  for (const [label, value] of Object.entries({ ...fields, took: `${milliseconds(micros)} ms`, policy: revision }))
    if (value !== null) console.log(formatRow([label, String(value)], [LABEL_WIDTH]));

  const steps: StepRecord[] = JSON.parse(row.steps);
  if (steps.length === 0) return;
  console.log();
  printTable(
    ['STEP', 'PROVIDER', 'STATUS', 'MS', 'EFFECTS'],
    steps.map((step) => [
      step.id,
      step.provider,
      step.status,
      milliseconds(step.micros),
      step.failure ?? effectsOf(step),
    ]),
  );
}

function effectsOf({ effects = [] }: StepRecord): string {
  return effects
    .map(({ type, code, granted }) => [type, code, granted && '(granted)'].filter(Boolean).join(' '))
    .join(', ');
}

function describeCall({ file, line, tool, cwd, input }: ShownCall): string[] {
  const fields = Object.entries(isObject(input) ? input : { input }).flatMap(([name, value]) => {
    const lines = (typeof value === 'string' ? value : JSON.stringify(value ?? null)).split('\n');
    return lines.length === 1 ? `  ${name}: ${lines[0]}` : [`  ${name}:`, ...lines.map((each) => `    ${each}`)];
  });
  return [`From ${file}:${line}`, `${tool}, in ${cwd}`, ...fields];
}
