import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { JsonOption } from '../context.ts';
import { formatOf } from '../formats.ts';

export async function admit(file: string, options: JsonOption): Promise<number> {
  const format = formatOf(file);
  if (format === 'openclaw') {
    const message = 'An openclaw.json does not say how it is to be run, so it cannot be admitted by itself.';
    throw new Refusal(error('not_admissible', message, { file, remedy: 'Check it with `reins validate`.' }));
  }
  if (format === 'agent') return (await import('../admit/agent.ts')).admitAgent(file, options);
  if (format === 'json') {
    const { isRequest, admitRequestFile } = await import('../admit/request.ts');
    if (isRequest(file)) return admitRequestFile(file, options);
  }
  return (await import('../admit/policy.ts')).admitPolicy(file, options);
}
