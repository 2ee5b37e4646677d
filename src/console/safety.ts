// Which requests a browser may make, and what it is told to allow the page.
import { isIP } from 'node:net';
import { ApiFailure } from '../fleet/api/failure.ts';

export const SAFETY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
} as const;

/** By what addresses the console may be reached, besides loopback's. */
export interface Reach {
  /** A foreign page can point its own name at this server, but it cannot be served from a bare address of ours. */
  readonly byAnyAddress?: boolean;
  /** Where people open it, behind a proxy. */
  readonly url?: URL;
}

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];
const REMEDY =
  'Open the address that Reins printed or, behind a proxy, give yours to `reins fleet serve --console-url`.';

/** Any port will do, since a tunnel may change it. */
function isOwnHost(host: string, { byAnyAddress, url }: Reach): boolean {
  const name = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d+)?$/.exec(host.toLowerCase())?.[1];
  if (name === undefined) return false;
  return LOOPBACK.includes(name) || name === url?.hostname || (!!byAnyAddress && isIP(name.replace(/[[\]]/g, '')) > 0);
}

export function requireOwnHost(host: string | undefined, reach: Reach): void {
  if (!isOwnHost(host ?? '', reach)) throw new ApiFailure(403, `The console is not served under this name. ${REMEDY}`);
}

/** Only browsers send an Origin, so no other client is affected. */
export function requireOwnOrigin(origin: string | undefined, host: string | undefined, reach: Reach): void {
  if (origin === undefined || origin === reach.url?.origin) return;
  if (host && isOwnHost(host, reach) && [`http://${host}`, `https://${host}`].includes(origin)) return;
  throw new ApiFailure(403, `A page from another origin may not call this server. ${REMEDY}`);
}
