import { toText } from '../../diagnostics/render.ts';
import { asRefusal } from '../../process/files.ts';

export interface Finding {
  readonly check: string;
  /** Only a `problem` makes `doctor` fail. */
  readonly status: 'ok' | 'note' | 'problem';
  readonly message: string;
  /** Every problem has one. */
  readonly fix?: string;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message });
export const note = (check: string, message: string, fix?: string): Finding => ({
  check,
  status: 'note',
  message,
  fix,
});
export const problem = (check: string, message: string, fix: string): Finding => ({
  check,
  status: 'problem',
  message,
  fix,
});

/** Runs a check, and turns what it is refused with into problems. `fix` is for a fault that brings no remedy of its own. */
export async function examine(
  check: string,
  fix: string,
  run: () => Finding[] | Promise<Finding[]>,
): Promise<Finding[]> {
  try {
    return await run();
  } catch (failure) {
    const refusal = asRefusal(failure);
    if (!refusal) throw failure;
    return refusal.diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ remedy, ...fault }) =>
        problem(
          check,
          toText(fault, () => ''),
          remedy ?? fix,
        ),
      );
  }
}
