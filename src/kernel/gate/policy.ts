import type { Policy, PolicyAction, PolicyMatch } from '../../config/agent/model.ts';
import type { PlanItem } from '../protocol.ts';

export type Subject = Pick<PlanItem, 'provider' | 'operation_name' | 'kind' | 'risk'>;

export interface Ruling {
  readonly action: PolicyAction;
  /** Absent when no policy matches. */
  readonly policy?: Policy;
}

/** The most telling first: one of these outweighs all that follow it. */
const FIELDS = ['toolName', 'provider', 'risk', 'kind'] as const;

const specificity = (match: PolicyMatch) =>
  FIELDS.reduce((sum, field) => 2 * sum + Number(match[field] !== undefined), 0);

/** The most specific policy wins, whatever its action. Nobody is asked about a call that changes nothing. */
export function rule(policies: readonly Policy[], subject: Subject): Ruling {
  const values = { ...subject, toolName: subject.operation_name };
  const [policy] = policies
    .filter(({ match }) => FIELDS.every((field) => match[field] === undefined || match[field] === values[field]))
    .sort((one, other) => specificity(other.match) - specificity(one.match));
  if (subject.kind === 'resource') return { action: policy?.action ?? 'ask', policy };
  return { action: !policy || policy.action === 'allow' ? 'allow' : 'deny', policy };
}
