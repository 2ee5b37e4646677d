import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { visible } from '../../diagnostics/render.ts';
import type { Call } from '../../engine/call.ts';
import type { Decision } from '../../engine/decision.ts';
import { asObject, asText, isObject, type JsonObject } from '../../engine/json.ts';
import { PORTABLE_TOOLS } from '../../engine/vocabulary.ts';
import type { Host } from '../../hosts/host.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { type ConfigOption, type JsonOption, loadContext } from '../context.ts';
import { DryRun } from '../dry-run.ts';

interface Verdict {
  readonly decision: 'allow' | 'block';
  readonly rule: string | null;
  readonly reason: string | null;
  /** The input as the policy rewrote it. */
  readonly input?: JsonObject;
  /** The code of a step that failed and, as its `on_error` says, let the call go on. */
  readonly failure?: string;
}

export async function check(
  command: string | undefined,
  options: ConfigOption & JsonOption & { agent?: string },
): Promise<number> {
  const defaultFor = () => ({ host: hostNamed(options.agent ?? 'claude'), route: 'launched' as const });
  const context = await loadContext({ config: options.config, whenUntrusted: 'ask', defaultFor });
  const { agents } = context.plan;
  const name =
    options.agent === undefined
      ? [...agents.values()][0]?.adapter
      : (agents.get(options.agent)?.adapter ?? options.agent);
  const host = hostNamed(name ?? 'claude');
  const dryRun = new DryRun(context);
  const lines =
    command === undefined
      ? createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })[Symbol.asyncIterator]()
      : [JSON.stringify({ tool: 'bash', input: { command } })];

  // If the reader goes away early, not every line has passed.
  process.exitCode = 1;
  let blocked = false;
  let lineNumber = 0;
  try {
    for await (const line of lines) {
      lineNumber++;
      if (!line.trim()) continue;
      const call = callOf(line, host);
      const verdict = call ? verdictOf(await dryRun.decide(host, call.cwd, call)) : unreadable(lineNumber);
      blocked ||= verdict.decision === 'block';
      if (!process.stdout.write(`${options.json ? JSON.stringify(verdict) : describe(verdict)}\n`))
        await once(process.stdout, 'drain');
    }
  } finally {
    await dryRun.close();
  }
  return blocked ? 1 : 0;
}

/** `tool` is a portable name or one of the host's own. Undefined if the line does not describe a call. */
function callOf(line: string, host: Host): Call | undefined {
  let request: JsonObject;
  try {
    request = asObject(JSON.parse(line.trim()));
  } catch {
    return undefined;
  }
  const { input } = request;
  const name = asText(request.tool);
  if (!name || !isObject(input)) return undefined;
  const portable = PORTABLE_TOOLS.find((each) => each === name);
  if (portable && typeof input[portable === 'bash' ? 'command' : 'path'] !== 'string') return undefined;
  const tool = portable ? host.tools.portableCall(portable, input) : host.tools.call(name, input, null);
  return { event: 'tool.before', sessionId: null, cwd: resolve(asText(request.cwd) ?? '.'), tool, native: request };
}

/** Such a line still gets its line of output, so that the two stay in step. */
function unreadable(lineNumber: number): Verdict {
  const reason = `Line ${lineNumber} is not a JSON object with a tool and an input (bash: command; file_read, file_write: path).`;
  return { decision: 'block', rule: 'unreadable_line', reason };
}

function verdictOf({ outcome, rule, failure }: Decision): Verdict {
  if (outcome.verdict === 'blocked')
    return { decision: 'block', rule: rule ?? failure ?? null, reason: outcome.reason };
  return {
    decision: 'allow',
    rule: rule ?? null,
    reason: null,
    input: outcome.verdict === 'rewritten' ? outcome.input : undefined,
    failure,
  };
}

function describe({ decision, rule, reason, input, failure }: Verdict): string {
  if (decision === 'block') return `block  ${reason?.split('\n').map(visible).join('\n       ')}`;
  const change = input ? `rewritten to ${visible(JSON.stringify(input))}` : rule && `noted under ${rule}`;
  return ['allow', change, failure && `though a step failed: ${failure}`].filter(Boolean).join('  ');
}
