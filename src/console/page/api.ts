// The token, and every request that the page makes. Addresses are relative, so a proxy may put it under any path.

import type { Get } from '../../fleet/rest.ts';
import type { Replies } from '../app.ts';

export const IS_FLEET = document.documentElement.dataset.site === 'fleet';

/** A console's token dies with its process, so other tabs may share it. An API key lasts, so it stays in this tab. */
const keeper = IS_FLEET ? sessionStorage : localStorage;
const TOKEN = 'reins.token';
export const TOKEN_CHANGED = 'reins:token';

export const token = () => keeper.getItem(TOKEN);

/** `wasRefused` is the event's detail. */
export function setToken(value: string | undefined, wasRefused = false): void {
  if (value) keeper.setItem(TOKEN, value);
  else keeper.removeItem(TOKEN);
  dispatchEvent(new CustomEvent(TOKEN_CHANGED, { detail: wasRefused }));
}

export class RequestFailure extends Error {
  /** 0 if there was no answer. */
  readonly status: number;
  readonly details: readonly { message: string }[];

  constructor(status: number, message: string, details: RequestFailure['details'] = []) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

const NO_ANSWER = IS_FLEET
  ? 'The control plane does not answer. Check that `reins fleet serve` is running. This page keeps trying.'
  : 'The console has stopped. Run `reins console` again, and open the address that it prints.';

/** With a body it is a POST. */
export async function send(path: string, body?: object): Promise<Response> {
  const sent = token() ?? '';
  const response = await fetch(`.${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { 'x-api-key': sent, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new RequestFailure(0, NO_ANSWER);
  });
  if (response.ok) return response;
  if (response.status === 401 && sent === token()) setToken(undefined, true);
  // A proxy answers in its own words.
  const { error } = await response.json().catch(() => ({}));
  throw new RequestFailure(response.status, error?.message ?? NO_ANSWER, error?.details);
}

export const get: Get = async (path) => (await send(path)).json();

export async function post<Data>(path: string, body: object = {}): Promise<Data> {
  return (await (await send(path, body)).json()).data;
}

export type Search = Readonly<Record<string, string | undefined>>;

export function withSearch(path: string, search: Search): string {
  const given = Object.entries(search).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function read<Name extends keyof Replies>(name: Name, search: Search = {}): Promise<Replies[Name]> {
  return (await get<Replies[Name]>(withSearch(`/console/api/${name}`, search))).data;
}
