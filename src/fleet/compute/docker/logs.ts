import type { Role } from '../../runtime/launch.ts';
import type { Answer } from '../../runtime/questions.ts';

/** The gateway's lines come last. Each part gets half of `tail`, and what the other leaves. */
export function joinLogs(logs: ReadonlyMap<Role, Answer<'logs'>>, tail: number): Answer<'logs'> {
  const gateway = logs.get('gateway')?.lines ?? [];
  const all = logs.get('harness')?.lines ?? [];
  const share = Math.max(Math.floor(tail / 2), tail - gateway.length);
  const harness = all.slice(Math.max(0, all.length - share)).map((line) => `harness: ${line}`);
  return {
    lines: [...harness, ...gateway.slice(Math.max(0, gateway.length - (tail - harness.length)))],
    cursor: `${new URLSearchParams([...logs].map(([role, { cursor }]) => [role, cursor] as [string, string]))}`,
  };
}

export const cursorFor = (role: Role, joined = '') => new URLSearchParams(joined).get(role) ?? undefined;
