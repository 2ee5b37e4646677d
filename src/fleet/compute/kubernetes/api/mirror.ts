// A copy of all objects of one kind that a selector picks, kept by one list and one watch.

import { setTimeout as sleep } from 'node:timers/promises';
import { eachLine } from '../../../../process/lines.ts';
import type { Client } from './client.ts';
import type { Kind, Stored } from './kinds.ts';
import { isDeclined, refusalOf, type Status, unreachable } from './refusals.ts';

/** The server ends each watch after this long, so a connection that has died in silence is noticed soon after. */
const WATCH_S = 60;
const PAGE = 500;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 15_000;

type Event<K extends Kind> =
  | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; readonly object: Stored<K> }
  | { readonly type: 'ERROR'; readonly object: Status };

export interface Listener {
  /** It may name a group that has not changed. */
  changed(group: string): void;
  report(failure: unknown): void;
}

export class Mirror<K extends Kind> {
  /** Why the copy may be out of date. */
  fault: unknown;
  isListed = false;
  readonly #client: Client;
  readonly #kind: K;
  /** Objects with this label are mirrored, and grouped by its value. */
  readonly #label: string;
  #groups = new Map<string, Map<string, Stored<K>>>();
  #version: string | undefined;

  constructor(client: Client, kind: K, label: string) {
    this.#client = client;
    this.#kind = kind;
    this.#label = label;
  }

  of(group: string): Stored<K>[] {
    return [...(this.#groups.get(group)?.values() ?? [])];
  }

  async run(listener: Listener, signal: AbortSignal): Promise<void> {
    for (let shortLived = 0; !signal.aborted; ) {
      const startedAt = Date.now();
      try {
        // After a failure the list shows at once that the copy is current again. A watch would not.
        if (!this.#version || this.fault) await this.#list(listener, signal);
        await this.#watch(listener, signal);
      } catch (failure) {
        if (isDeclined(failure, 410)) this.#version = undefined;
        else if (!signal.aborted) {
          // One lost connection is not news of every Agent.
          if (this.fault) for (const group of this.#groups.keys()) listener.changed(group);
          else listener.report(failure);
          this.fault = failure;
        }
      }
      shortLived = Date.now() - startedAt > LONGEST_BACKOFF_MS ? 0 : shortLived + 1;
      const pauseMs = shortLived && Math.min(FIRST_BACKOFF_MS * 2 ** (shortLived - 1), LONGEST_BACKOFF_MS);
      await sleep(pauseMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
    }
  }

  async #list({ changed }: Listener, signal: AbortSignal): Promise<void> {
    const objects: Stored<K>[] = [];
    let page = { resourceVersion: '', continue: '' };
    do {
      const query = { labelSelector: this.#label, limit: `${PAGE}`, continue: page.continue };
      const { items, metadata } = await this.#client.list(this.#kind, query, signal);
      objects.push(...items);
      page = { continue: '', ...metadata };
    } while (page.continue);
    const before = this.#groups;
    this.#groups = new Map();
    for (const object of objects) this.#take('ADDED', object);
    [this.#version, this.fault, this.isListed] = [page.resourceVersion, undefined, true];
    for (const group of new Set([...before.keys(), ...this.#groups.keys()])) changed(group);
  }

  async #watch({ changed }: Listener, signal: AbortSignal): Promise<void> {
    const query = {
      ...{ watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: `${WATCH_S}` },
      ...{ labelSelector: this.#label, resourceVersion: this.#version ?? '' },
    };
    const input = await this.#client.stream({ kind: this.#kind, query, signal, silenceMs: (WATCH_S + 15) * 1000 });
    let status: Status | undefined;
    try {
      for await (const line of eachLine(input)) {
        const { type, object }: Event<K> = JSON.parse(line);
        if (type === 'ERROR') status = object;
        else {
          this.#version = object.metadata.resourceVersion;
          if (type !== 'BOOKMARK') changed(this.#take(type, object));
        }
      }
    } catch (failure) {
      throw unreachable(failure);
    } finally {
      input.destroy();
    }
    if (status) throw refusalOf(status, `watch each ${this.#kind}`);
  }

  #take(type: string, object: Stored<K>): string {
    const { name, labels } = object.metadata;
    const group = labels?.[this.#label] ?? '';
    const members = this.#groups.get(group) ?? new Map();
    // A third of each object, and never read.
    Object.assign(object.metadata, { managedFields: undefined });
    if (type === 'DELETED') members.delete(name);
    else members.set(name, object);
    if (members.size) this.#groups.set(group, members);
    else this.#groups.delete(group);
    return group;
  }
}
