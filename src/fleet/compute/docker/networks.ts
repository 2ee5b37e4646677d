// A bridge network for each Namespace, for as long as it has Agents on the Engine.
import { ComputeFailure } from '../driver.ts';
import { type Client, EngineError, unless } from './client.ts';
import { filtersOf, labelsOf, nameOf } from './names.ts';
import { listVolumes } from './volumes.ts';

export class Networks {
  readonly #client: Client;
  readonly #beingMade = new Map<string, Promise<string>>();

  constructor(client: Client) {
    this.#client = client;
  }

  /** Its id. An Engine before 25 may make two of one name, if both are asked for at once. */
  ensure(namespace: string): Promise<string> {
    const id = this.#beingMade.get(namespace) ?? this.#make(namespace).finally(() => this.#beingMade.delete(namespace));
    this.#beingMade.set(namespace, id);
    return id;
  }

  /** Each Agent claims a port before it uses the network, so with no volume there is no Agent. */
  async removeIfUnused(namespace: string): Promise<void> {
    if ((await listVolumes(this.#client, { namespace })).length > 0) return;
    // It stays if someone has joined a container of their own to it.
    for (const id of await this.#ids(namespace))
      await this.#client.call(`DELETE /networks/${id}`).catch(unless(403, 404));
  }

  async #ids(namespace: string): Promise<string[]> {
    const query = { filters: filtersOf({ namespace }) };
    return (await this.#client.call<{ Id: string }[]>('GET /networks', { query })).map(({ Id }) => Id).sort();
  }

  async #make(namespace: string): Promise<string> {
    const [known] = await this.#ids(namespace);
    if (known) return known;
    const body = {
      Name: nameOf({ namespace }),
      Driver: 'bridge',
      CheckDuplicate: true,
      Labels: labelsOf({ namespace }),
    };
    try {
      return (await this.#client.call<{ Id: string }>('POST /networks/create', { body })).Id;
    } catch (failure) {
      // Another replica has just made it.
      const [made] = failure instanceof EngineError && failure.status === 409 ? await this.#ids(namespace) : [];
      if (made) return made;
      if (!(failure instanceof EngineError && /address pool/.test(failure.message))) throw failure;
      const message = "The Engine has no addresses for another Namespace's network. Widen its default-address-pools.";
      throw new ComputeFailure('NO_FREE_NETWORK', message);
    }
  }
}
