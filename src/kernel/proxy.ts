import type { Variables } from '../config/places.ts';
import { error, Refusal } from '../diagnostics/diagnostic.ts';

/** A `fetch` through the proxies that the usual variables name, if they name any. It follows no redirect. */
export async function fetchByProxy(env: Variables, silenceMs: number): Promise<typeof fetch | undefined> {
  const variable = (name: string) => env[name.toLowerCase()] ?? env[name] ?? '';
  const proxies = { httpProxy: variable('HTTP_PROXY'), httpsProxy: variable('HTTPS_PROXY') };
  if (!proxies.httpProxy && !proxies.httpsProxy) return undefined;
  // The parser's own error would quote the address, which may hold a password.
  if (Object.values(proxies).some((address) => address && !(/^https?:\/\//i.test(address) && URL.canParse(address)))) {
    throw new Refusal(error('invalid_proxy', 'HTTP_PROXY and HTTPS_PROXY must each be an http or https URL.'));
  }

  const { default: undici } = await import('undici');
  const limits = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
  const dispatcher = new undici.EnvHttpProxyAgent({ ...proxies, noProxy: variable('NO_PROXY'), ...limits });
  return (url, init) =>
    undici.fetch(String(url), { ...(init as object), dispatcher, redirect: 'manual' }) as Promise<Response>;
}
