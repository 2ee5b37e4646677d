import { unescape as percentDecoded } from 'node:querystring';
import type { RedactConfig } from './config.ts';
import { isPlaceholder, isUuid, looksLikeId, looksRandom } from './looks.ts';
import type { Span } from './span.ts';
import { findUrlPasswords } from './urls.ts';

export interface Variable {
  readonly name: string;
  readonly value: string;
  /** A `.env` file is there to hold secrets, so a random value in it needs no telling name. */
  readonly from: 'environment' | 'file';
}

export interface Secret {
  readonly name: string;
  readonly value: string;
  /** Ordinary text could hold it, as with `postgres`, so it is masked only straight after its name. */
  readonly common: boolean;
}

// These test a name in the form _UPPER_SNAKE_.
const SECRET_NAME =
  /(?:SECRETS?|TOKEN|PASSWORD|PASSWD|PASSPHRASE|APIKEY|_PASS|[A-Z]_PWD|_PW|_CREDENTIALS?|_(?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE)_KEYS?)_/;
const MAYBE_SECRET_NAME = /KEYS?_|_(?:AUTH|AUTHORIZATION|BEARER|COOKIE|JWT|PAT|SALT|PEPPER|SEED|SIGNATURE)_/;
const SECRET_URL_NAME = /_(?:WEBHOOK|DSN)_/;
const PUBLIC_NAME = /_(?:PUBLIC|PUBLISHABLE)_|_(?:CACHE|IDEMPOTENCY|GIT_CONFIG)_KEY_|^_GPG_KEYS?_$/;
/** A name that ends in one of these says something about a secret, such as where it is kept. */
const ABOUT = `FILE PATH DIR NAME ID IDS SOCK HOST PORT USER USERNAME EMAIL TYPE MODE METHOD PROVIDER BACKEND STORE
  HELPER COMMAND CMD TTL LENGTH LIMIT TIMEOUT EXPIRY EXPIRATION EXPIRES IN ALGORITHM HEADER PREFIX ISSUER AUDIENCE
  REGION ARN VERSION COMMIT REF REV REVISION SHA SHA256 HASH DIGEST CHECKSUM URL URI ENDPOINT`.split(/\s+/);
const SETTING =
  /^(?:true|false|yes|no|on|off|none|null|undefined|enabled|disabled|required|optional|default|development|production|staging|local|localhost|[\d.]{1,5}[a-z]{0,2})$/i;
const PATH = /^(?:~|\.{1,2})?\/[\w .@/-]*$|^[\w./-]+\.(?:json|pem|key|txt|ya?ml)$/;
const URL_START = /^[a-z][\w+.:-]{0,30}:\/\//i;

const LEAST_LENGTH = 6;
const LEAST_RANDOM_LENGTH = 16;
/** Shorter than this, a value made of letters alone or digits alone could be any word or number. */
const LEAST_PLAIN_LENGTH = 12;

/** The secrets in a variable: its value, the password in its URL, or none. */
export function secretsOf(variable: Variable, config: RedactConfig): Secret[] {
  const { name } = variable;
  const value = variable.value.trim();
  if (value === '' || config.public_variables?.includes(name)) return [];
  if (config.secret_variables?.includes(name)) return [{ name, value, common: value.length < LEAST_LENGTH }];

  const spans: Span[] = [];
  findUrlPasswords(value, spans);
  const passwords = spans.map(({ start, end }) => value.slice(start, end)).flatMap((raw) => [raw, percentDecoded(raw)]);
  const values = isSecret({ ...variable, value }) ? [value, ...passwords] : passwords;
  return values.map((secret) => ({ name, value: secret, common: isCommon(secret) }));
}

function isSecret({ name, value, from }: Variable): boolean {
  const words = `_${name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/\W/g, '_')}_`.toUpperCase();
  if (URL_START.test(value)) return SECRET_URL_NAME.test(words) && value.split(/[/@?=]/).some(isRandomWord);
  if (PUBLIC_NAME.test(words) || SETTING.test(value) || isPlaceholder(value)) return false;
  // Vault calls a role's password its secret id.
  if (words.endsWith('_SECRET_ID_')) return looksLikeId(value);
  if (ABOUT.some((word) => words.endsWith(`_${word}_`))) return false;
  // A key in base64 can start with a slash.
  if (PATH.test(value) && !(/^[A-Za-z0-9/]+$/.test(value) && isRandomWord(value))) return false;
  if (SECRET_NAME.test(words)) return true;
  if (MAYBE_SECRET_NAME.test(words)) return isRandomWord(value) || (looksLikeId(value) && value.length >= 32);
  return from === 'file' && isRandomWord(value) && !isUuid(value) && /^[\w+/=-]{24,}$/.test(value);
}

function isRandomWord(value: string): boolean {
  return value.length >= LEAST_RANDOM_LENGTH && looksRandom(value);
}

function isCommon(value: string): boolean {
  const plain = /^(?:[A-Za-z][a-z_-]*|[A-Z_-]+|\d+)$/.test(value);
  return value.length < (plain ? LEAST_PLAIN_LENGTH : LEAST_LENGTH);
}
