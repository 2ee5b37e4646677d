import type { BlockedCall } from '../../daemon/grants.ts';
import { type AllowOptions, answerBlock } from '../answer-block.ts';
import { requirePerson } from '../person.ts';
import { type ClientOptions, FleetClient } from './client.ts';

export async function allow(name: string, given: string | undefined, options: ClientOptions & AllowOptions) {
  requirePerson('fleet allow');
  const client = new FleetClient(options);
  const blocks = `${await client.pathOf('agents', name)}/blocks`;
  const sent = await client.call<(Omit<BlockedCall, 'time'> & { time: string })[]>('GET', blocks);
  const recent = sent.map((block) => ({ ...block, time: Date.parse(block.time) }));
  return answerBlock(recent, given, options, (scope, id) =>
    client.call('POST', `${blocks}/${encodeURIComponent(id)}/allow`, { scope }),
  );
}
