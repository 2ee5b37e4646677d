// How a container says that starting it again would not help: by its exit status, and the last line of its log.
import type { Failure } from '../views.ts';

/** EX_CONFIG. */
export const REFUSED_STATUS = 78;

export const refusalLine = ({ code, message }: Failure) => `reins: ${code}: ${message.replace(/\s+/g, ' ')}`;

export function refusalIn(exitStatus: number, logTail: string): Failure | undefined {
  const [, code, message] = /^reins: ([A-Z_]+): (.+)$/.exec(logTail.trimEnd().split('\n').at(-1) ?? '') ?? [];
  return exitStatus === REFUSED_STATUS && code && message ? { code, message } : undefined;
}
