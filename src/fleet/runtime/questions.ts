// What the control plane can ask where an Agent runs, and how the answer crosses a process or a machine.
import type { AuditFilter } from '../../audit/reader.ts';
import type { AuditRow } from '../../audit/record.ts';
import type { BlockedCall } from '../../daemon/grants.ts';
import { ComputeFailure, type LogQuery, type Observed, type RuntimeDriver } from '../compute/driver.ts';

export interface Inside {
  status(args: object): Promise<Observed>;
  /** It needs the part's Secrets in its environment, since it tries the policy's providers. */
  reload(args: { revisionId: string; policy: string }): Promise<null>;
  /** The newest `last` rows that match, oldest first. */
  audit(args: { filter: AuditFilter; last: number }): Promise<readonly AuditRow[]>;
  logs(args: LogQuery): ReturnType<RuntimeDriver['logs']>;
  blocks(args: object): Promise<readonly BlockedCall[]>;
  /** Whether this part knew the block. */
  allow(args: { id: string; scope: 'once' | 'session' }): Promise<boolean>;
}

export type Method = keyof Inside;
export type Answer<M extends Method> = Awaited<ReturnType<Inside[M]>>;
export interface Question<M extends Method = Method> {
  readonly method: M;
  readonly args: Parameters<Inside[M]>[0];
}

/** A result, or what was thrown in its place. Only a failure with a code is final. */
export type Reply<Result> = { result: Result } | { failure: { code?: string; message: string } };

export function replyOf<Result>(result: Promise<Result>): Promise<Reply<Result>> {
  return result.then(
    (value) => ({ result: value }),
    (thrown: Error) => ({
      failure: { code: thrown instanceof ComputeFailure ? thrown.code : undefined, message: thrown.message },
    }),
  );
}

export function resultOf<Result>(reply: Reply<Result>): Result {
  if (!('failure' in reply)) return reply.result;
  const { code, message } = reply.failure;
  throw code ? new ComputeFailure(code, message) : new Error(message);
}

/**
 * `exec` runs `reins fleet inside` in the part's container, writes it this one line, and gives all that it printed.
 * The command does not wait for its input to end.
 */
export async function askThrough<M extends Method>(
  exec: (line: string) => Promise<string>,
  question: Question<M>,
): Promise<Answer<M>> {
  return resultOf<Answer<M>>(JSON.parse(await exec(`${JSON.stringify(question)}\n`)));
}
