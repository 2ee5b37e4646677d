// Names what the API server refused. Its own words can quote a submitted value, so none of them is passed on.
import type { Failure } from '../../../views.ts';
import { ComputeFailure, ComputeOutage } from '../../driver.ts';

/** What the server sends with an error. */
export interface Status {
  readonly code: number;
  readonly message?: string;
  readonly details?: { readonly causes?: readonly { readonly field?: string }[] };
}

/** An answer that only the caller can judge: not found, expired, in conflict, or of no use yet. */
export class Declined extends Error {
  readonly status: number;

  constructor(status: number, action: string) {
    super(`The Kubernetes API answered ${status} when asked to ${action}.`);
    this.status = status;
  }
}

export const isDeclined = (failure: unknown, status: number) =>
  failure instanceof Declined && failure.status === status;

/** From an admission controller's words, which also reach Reins in a Deployment's condition. */
export function admissionFailure(message = ''): Failure | undefined {
  if (/failed quota/.test(message)) {
    const needs = 'a request or a limit that kubernetes.resources does not set';
    return { code: 'OBJECT_REFUSED', message: `The namespace's ResourceQuota needs ${needs}.` };
  }
  if (/because it is being terminated/.test(message)) {
    return { code: 'OBJECT_REFUSED', message: "The Agents' namespace is being deleted." };
  }
  if (/exceeded quota/.test(message)) {
    return { code: 'QUOTA_EXCEEDED', message: "The namespace's ResourceQuota leaves no room for it." };
  }
  if (/violates PodSecurity|denied (the )?request|(usage|ratio) per|RuntimeClass/.test(message)) {
    const by = 'Pod Security, a LimitRange, a RuntimeClass or an admission policy';
    return { code: 'OBJECT_REFUSED', message: `The cluster refused one of its objects, by ${by}.` };
  }
  return undefined;
}

/** `action` is such as `patch secrets`. */
export function refusalOf({ code, message, details }: Status, action: string): Error {
  if (code === 401) return new ComputeOutage("The Kubernetes API refuses the control plane's credentials (401).");
  if (code === 429) return new ComputeOutage('The Kubernetes API is throttling the control plane (429).');
  if (code >= 500) return new ComputeOutage(`The Kubernetes API failed (${code}) when asked to ${action}.`);
  const byAdmission = admissionFailure(message);
  if (byAdmission) return new ComputeFailure(byAdmission.code, byAdmission.message);
  // The cluster's controllers have yet to set up a new namespace or quota.
  const isEarly = /status unknown for quota|serviceaccount "default" not found/.test(message ?? '');
  if (code === 403 && !isEarly) {
    return new ComputeFailure('COMPUTE_FORBIDDEN', `The cluster does not let the control plane ${action}.`);
  }
  if (code === 413 || code === 422 || (code === 400 && action.startsWith('patch'))) {
    const fields = new Set(details?.causes?.flatMap(({ field }) => field?.match(/^[\w.]+/) ?? []));
    const where = fields.size ? `, for its ${[...fields].join(', ')}` : '';
    return new ComputeFailure('OBJECT_REFUSED', `The cluster would not ${action}: too large or not valid${where}.`);
  }
  return new Declined(code, action);
}

export function unreachable(failure: unknown): ComputeOutage {
  const { code = 'no answer' } = failure as NodeJS.ErrnoException;
  return new ComputeOutage(`The Kubernetes API cannot be reached (${code}).`);
}
