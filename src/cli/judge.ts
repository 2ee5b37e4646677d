// What a policy says of a call that is given as `{tool, input, cwd}`, for `reins check` and the library.
import { resolve } from 'node:path';
import type { Call } from '../engine/call.ts';
import type { Decision } from '../engine/decision.ts';
import { asObject, asText, isObject, type JsonObject } from '../engine/json.ts';
import { PORTABLE_TOOLS } from '../engine/vocabulary.ts';
import type { Host } from '../hosts/host.ts';
import { hostNamed } from '../hosts/registry.ts';
import { loadContext } from './context.ts';
import { DryRun } from './dry-run.ts';

export interface PolicyOptions {
  /** The policy's file. By default it is the one that applies in the working directory, which must be trusted. */
  readonly config?: string;
  /** Whose calls they are: a key of `spec.agents`, or an adapter. By default the policy's first agent. */
  readonly agent?: string;
}

export interface Judgement {
  readonly decision: 'allow' | 'block';
  readonly rule: string | null;
  readonly reason: string | null;
  /** The input as the policy rewrote it. */
  readonly input?: JsonObject;
  /** The code of a step that failed and, as its `on_error` says, let the call go on. */
  readonly failure?: string;
}

export const CALL_SHAPE = 'a JSON object with a tool and an input (bash: command; file_read, file_write: path)';

export async function openJudge({ config, agent }: PolicyOptions, whenUntrusted: 'ask' | 'refuse') {
  const defaultFor = () => ({ host: hostNamed(agent ?? 'claude'), route: 'launched' as const });
  const context = await loadContext({ config, whenUntrusted, defaultFor });
  const { agents } = context.plan;
  const name = agent === undefined ? [...agents.values()][0]?.adapter : (agents.get(agent)?.adapter ?? agent);
  const host = hostNamed(name ?? 'claude');
  const dryRun = new DryRun(context);
  return {
    /** One at a time. Nothing, if the request does not describe a call. */
    async decide(request: unknown): Promise<Judgement | undefined> {
      const call = callOf(asObject(request), host);
      return call && judgementOf(await dryRun.decide(host, call.cwd, call));
    },
    close: () => dryRun.close(),
  };
}

/** `tool` is a portable name or one of the host's own. */
function callOf(request: JsonObject, host: Host): Call | undefined {
  const { input } = request;
  const name = asText(request.tool);
  if (!name || !isObject(input)) return undefined;
  const portable = PORTABLE_TOOLS.find((each) => each === name);
  if (portable && typeof input[portable === 'bash' ? 'command' : 'path'] !== 'string') return undefined;
  const tool = portable ? host.tools.portableCall(portable, input) : host.tools.call(name, input, null);
  // A misspelt portable name would pass as a tool that no rule is about.
  const plainName = name.normalize('NFKC').toLowerCase().replace(/\W/g, '');
  if (!tool.portableName && PORTABLE_TOOLS.some((each) => each === plainName)) return undefined;
  return { event: 'tool.before', sessionId: null, cwd: resolve(asText(request.cwd) ?? '.'), tool, native: request };
}

function judgementOf({ outcome, rule, failure }: Decision): Judgement {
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
