import { DaemonClient } from '../../daemon/client.ts';
import { type AllowOptions, answerBlock } from '../answer-block.ts';
import { type ConfigOption, daemonPlace } from '../context.ts';
import { requirePerson } from '../person.ts';

export async function allow(given: string | undefined, options: ConfigOption & AllowOptions): Promise<number> {
  requirePerson('allow');
  const daemon = await DaemonClient.find((await daemonPlace(options)).stateDir);
  const recent = (await daemon?.call('blocks', {})) ?? [];
  return answerBlock(recent, given, options, async (scope, id) => daemon?.call('allow', { id, scope }));
}
