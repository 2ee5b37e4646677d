import { traceOf } from '../daemon/own-fault.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { asRefusal } from '../process/files.ts';

/** By the call that failed. These name no file, and have a remedy of their own. */
const LOST_BEARINGS: Readonly<Record<string, readonly [code: string, message: string, remedy: string]>> = {
  uv_cwd: ['no_directory', 'The current folder has been removed, or cannot be read.', 'Change to another.'],
  uv_os_homedir: ['no_home', 'HOME is not set, and this user has no home folder.', 'Set HOME.'],
};

/** Whatever a verb threw, as something that can be reported. The trace of a fault of Reins's own goes to stderr. */
export function refusalOf(failure: unknown): Refusal {
  const lost = LOST_BEARINGS[(Object(failure) as NodeJS.ErrnoException).syscall ?? ''];
  if (lost) return new Refusal(error(lost[0], lost[1], { remedy: lost[2] }));
  const refusal = asRefusal(failure);
  if (refusal) return refusal;
  console.error(traceOf(failure));
  return new Refusal(error('internal', 'Reins met a fault of its own.'));
}
