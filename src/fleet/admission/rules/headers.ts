import type { Setting } from '../setting.ts';
import { clip } from '../verdict.ts';

const NOT_IN_NAME = /[^\w!#$%&'*+.^`|~-]/;
const ALGORITHM = /[-_.](sha[-_.]?\d+|[ehpr]s\d{3}|ed25519|ed448|rsa|ecdsa|md5|blake2[bs]?)$/;
const VERSION = /[-_.]v?\d+$/;
const CREDENTIAL_WORD =
  /(^|[-_.])((assertion|auth|authentication|authorization|bearer|cookie|credential|hmac|jwt|licen[cs]e|otp|password|secret|signature|token)s?|pass|passcode|passphrase|pin|pwd|protection[-_.]bypass)$/;
const KEY = /key(s|v?\d+)?$/;
const HARMLESS_KEY =
  /(^|[-_.])(cache|dedupe?|deduplication|idempotency|idempotent|partition|shard|sort)[-_.]?key(s|v?\d+)?$/;

/** The mappings of header names on a provider or on one of its models. */
export const headerMaps = (owner: Setting) => owner.select('headers', 'request.headers');

export function hasValidName(header: Setting): boolean {
  return header.key !== '' && !NOT_IN_NAME.test(header.fill(header.key, 'x'));
}

/** Only up to its first bad character, since what follows may be a pasted value. */
export function quotedName(header: Setting): string {
  return `"${clip(header.fill(header.key, '').split(NOT_IN_NAME, 1)[0] ?? '', 40)}"`;
}

/** By its name, with any waiting variable left out, before or after dropping a tail of algorithm and version words. */
export function isCredentialHeader(header: Setting): boolean {
  if (!hasValidName(header)) return false;
  const name = header.fill(header.key, '').slice(-256).toLowerCase();
  const dropping = (tail: RegExp) => (stem: string) => [stem, stem.replace(tail, '')];
  const dropAlgorithms = (stems: string[]) => stems.flatMap(dropping(ALGORITHM)).flatMap(dropping(ALGORITHM));
  const stems = [...dropAlgorithms(dropping(VERSION)(name)), ...dropAlgorithms([name]).flatMap(dropping(VERSION))];
  return [...new Set(stems)].some((stem) => CREDENTIAL_WORD.test(stem) || (KEY.test(stem) && !HARMLESS_KEY.test(stem)));
}
