import { error, Refusal } from '../diagnostics/diagnostic.ts';

const THIS_MACHINE = /^(?:localhost|127(?:\.\d+){3}|\[::1\])(?:[:/]|$)/;

/** The collector's URL, with no slash at its end. Throws a Refusal if the text is not an address. */
export function collectorUrl(endpoint: string): string {
  const url = endpoint.includes('://') ? endpoint : `${THIS_MACHINE.test(endpoint) ? 'http' : 'https'}://${endpoint}`;
  if (/^https?:/.test(url) && URL.canParse(url)) return url.replace(/\/$/, '');
  throw new Refusal(error('invalid_endpoint', 'The telemetry endpoint must be host:port, or an http or https URL.'));
}
