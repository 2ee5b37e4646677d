import type { Client } from './client.ts';
import { filtersOf, type Labelled, type Owner, ownerOf } from './names.ts';

export async function listVolumes(client: Client, owner: Owner): Promise<(Owner & { name: string })[]> {
  const query = { filters: filtersOf(owner) };
  const { Volumes } = await client.call<{ Volumes: (Labelled & { Name: string })[] | null }>('GET /volumes', { query });
  return (Volumes ?? []).map((volume) => ({ ...ownerOf(volume), name: volume.Name }));
}

/** With `force`, one that is gone is no error. One that a container uses still is. */
export async function removeVolumes(client: Client, owner: Owner): Promise<void> {
  for (const { name } of await listVolumes(client, owner)) {
    await client.call(`DELETE /volumes/${name}`, { query: { force: 1 } });
  }
}
