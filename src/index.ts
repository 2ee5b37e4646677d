// The library. The kits for writing providers have entry points of their own. Each function loads only its own code.
import type { Judgement, PolicyOptions } from './cli/judge.ts';
import { type Diagnostic, error, Refusal } from './diagnostics/diagnostic.ts';
import type { RequestVerdict as Verdict } from './fleet/admission/offline/request.ts';
import type { ComputeName } from './fleet/admission/vocabulary.ts';

export { hasErrors } from './diagnostics/diagnostic.ts';
export { type Diagnostic, type Judgement, type PolicyOptions, Refusal, type Verdict };

export interface ValidateOptions {
  /** Its name tells the format: `*.hcl`, `openclaw.json`, or else an AW document. The file itself is not read. */
  readonly file?: string;
  /** Check it as an OpenClaw Configuration for this Compute. */
  readonly compute?: ComputeName;
}

/** All that `reins validate` says of a document. It starts nothing. */
export async function validate(
  document: string | Uint8Array,
  { file = 'aw.yaml', compute }: ValidateOptions = {},
): Promise<readonly Diagnostic[]> {
  return (await import('./cli/verbs/validate.ts')).checkFile(Buffer.from(document), file, compute);
}

export interface ToolCall {
  /** `bash` with `input.command`, `file_read` or `file_write` with `input.path`, or one of the agent's own tools. */
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  /** By default the working directory. It need not exist. */
  readonly cwd?: string;
}

export interface Policy {
  /** What `reins check` says. The call is neither run nor audited. Throws a Refusal if it cannot be judged. */
  judge(call: ToolCall): Promise<Judgement>;
  /** Ends the policy's providers, once the calls before it are judged. */
  close(): Promise<void>;
}

/** Throws a Refusal if the policy is not valid, or was found and is not trusted. */
export async function openPolicy(options: PolicyOptions = {}): Promise<Policy> {
  const { CALL_SHAPE, openJudge } = await import('./cli/judge.ts');
  const judge = await openJudge(options, 'refuse');
  let last: Promise<unknown> = Promise.resolve();
  let closed: Promise<void> | undefined;
  return {
    async judge(call) {
      if (closed) throw new Refusal(error('policy_closed', 'The policy has been closed.'));
      // As a hook would get it, so that a later change to the caller's object does not count.
      const request: unknown = JSON.parse(JSON.stringify(call ?? null));
      const decided = last.then(() => judge.decide(request));
      last = decided.catch(() => {});
      const judgement = await decided;
      if (!judgement) throw new Refusal(error('unreadable_call', `A call must be ${CALL_SHAPE}.`));
      return judgement;
    },
    close() {
      closed ??= last.then(judge.close);
      return closed;
    },
  };
}

/** What a control plane would answer to an admission request, as `reins admit` judges one. */
export async function admitRequest(request: unknown): Promise<Verdict> {
  return (await import('./fleet/admission/offline/request.ts')).admitRequest(request);
}
