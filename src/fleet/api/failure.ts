import type { $ZodType, output } from 'zod/v4/core';
import type { Diagnostic, Path } from '../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../diagnostics/schema.ts';
import { describeFault, type Verdict } from '../admission/index.ts';
import { clip } from '../admission/verdict.ts';

const CODES = {
  400: 'INVALID_REQUEST',
  401: 'UNAUTHENTICATED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  409: 'RESOURCE_CONFLICT',
  413: 'PAYLOAD_TOO_LARGE',
  500: 'INTERNAL',
  503: 'DEPENDENCY_UNAVAILABLE',
} as const;

const DETAIL_CODES: Readonly<Record<string, string>> = {
  missing_field: 'REQUIRED',
  unknown_field: 'UNKNOWN_FIELD',
  wrong_type: 'INVALID_TYPE',
  invalid_format: 'INVALID_FORMAT',
  too_large: 'TOO_LONG',
  too_deep: 'TOO_DEEP',
};

const MOST_DETAILS = 32;

/** A refusal. Whatever the request had changed by then is undone. */
export class ApiFailure extends Error {
  readonly status: keyof typeof CODES;
  readonly code: string;
  readonly faults: readonly Diagnostic[];

  constructor(status: ApiFailure['status'], why: string | readonly Diagnostic[], code: string = CODES[status]) {
    const [first] = typeof why === 'string' ? [why] : why.slice(0, 1).map((fault) => describeFault(fault).message);
    super(first);
    this.status = status;
    this.code = code;
    this.faults = typeof why === 'string' ? [] : why;
  }

  /** The same, of one part of a larger request. */
  within(...prefix: Path): ApiFailure {
    const whole: Diagnostic = { severity: 'error', code: 'refused', message: this.message };
    const faults = (this.faults.length ? this.faults : [whole]).map((fault) => ({
      ...fault,
      path: [...prefix, ...(fault.path ?? [])],
    }));
    return new ApiFailure(this.status, faults, this.code);
  }

  toJSON() {
    const details = this.faults.slice(0, MOST_DETAILS).map((fault) => ({
      path: clip(pointerTo(fault.path ?? []), 1024),
      code: DETAIL_CODES[fault.code] ?? 'INVALID_VALUE',
      message: describeFault(fault).message,
      line: fault.range?.start.line,
    }));
    return { code: this.code, message: this.message, details: details.length ? details : undefined };
  }
}

const pointerTo = (path: Path) =>
  path.map((part) => `/${part}`.replace(/(?<=.)[~/]/gs, (c) => (c === '~' ? '~0' : '~1'))).join('');

export function requireAdmitted({ status, diagnostics }: Verdict): void {
  if (status !== 200) throw new ApiFailure(status, diagnostics);
}

export function checked<Schema extends $ZodType>(schema: Schema, value: unknown): output<Schema> {
  const faults = checkSchema(schema, value);
  if (faults.length) throw new ApiFailure(400, faults);
  return value as output<Schema>;
}

export const refuseField = (status: 400 | 409, field: string, message: string) =>
  new ApiFailure(status, [{ severity: 'error', code: 'refused', path: field.split('.'), message }]);
