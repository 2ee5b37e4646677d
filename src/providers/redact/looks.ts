// Judgements of a value by its looks, for the places where no format proves that it is a secret.

const HEX = /^(?=.*\d)(?=.*[a-f])[\da-f]*$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** The start of a long value says enough. */
const SAMPLE_LENGTH = 256;
/** Random letters and digits have a surprise at nearly 6 places in 10, and names in camelCase at about 2. */
const LEAST_SURPRISE_RATE = 0.3;
/** People's passwords and generated ones have these alike. */
const PASSWORD_SIGNS = /[!@#$%^&*?]/g;

const SORTS = { lower: /[a-z]/, upper: /[A-Z]/, digit: /\d/ };
type Sort = keyof typeof SORTS | undefined;

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const SORT_OF = ASCII.map(
  (sign): Sort => (['lower', 'upper', 'digit'] as const).find((sort) => SORTS[sort].test(sign)),
);
const IS_CONSONANT = ASCII.map((sign) => /[b-df-hj-np-tv-xz]/i.test(sign));

/** Whether a machine made it, rather than a person from words. A surprise is a change of sort, or a third consonant. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH).replace(PASSWORD_SIGNS, '');
  if (HEX.test(sample)) return true;
  let [changes, clusters, consonants] = [0, 0, 0];
  let previous: Sort;
  for (let at = 0; at < sample.length; at++) {
    const code = sample.charCodeAt(at);
    const sort = SORT_OF[code];
    const continuesWord = sort === previous || (previous === 'upper' && sort === 'lower');
    if (!continuesWord && sort && previous) changes++;
    consonants = IS_CONSONANT[code] ? (continuesWord ? consonants : 0) + 1 : 0;
    if (consonants >= 3) clusters++;
    previous = sort;
  }
  // With no change at all it is filler, or the alphabet.
  return changes > 0 && changes + clusters >= sample.length * LEAST_SURPRISE_RATE;
}

export function isUuid(value: string): boolean {
  return UUID.test(value);
}

/** A hash or a UUID, which is far more often an id than a secret. */
export function looksLikeId(value: string): boolean {
  return isUuid(value) || HEX.test(value.slice(0, SAMPLE_LENGTH));
}

const PLACEHOLDER = new RegExp(
  [
    // A template's hole, or a mask.
    String.raw`^(?:\$\(|\$\d$|%[sv]$|%\(|%\w+%$|<[^<>]*>$|\{[\w.[\]' -]*\}$|\[[\w -]*\]$|__\w+__$|\[REDACTED)|[$#]\{|\{\{`,
    String.raw`^[x*.0_•…-]+$|[_-]x{4}[x_-]*$|\*{4}|\.{3}$`,
    '^(?:(?:my|the|some|db|user)[_-]?)?(?:pass|passwd|password|pwd|pw|secret|token|(?:api[_-]?)?key)$',
    '^(?:your|insert|enter|replace|put)[_ -]|^your[a-z]+$|[_ -]here$|change[_ -]?(?:me|this|it)',
    '^(?:placeholder|example|sample|dummy)(?:[_ -][a-z]+)*$|^(?:fake|test|todo|tbd|redacted|hidden|masked)$',
  ].join('|'),
  'i',
);

const SHELL_VARIABLE = /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/;

/** Text that stands where a secret will go. */
export function isPlaceholder(value: string): boolean {
  return value.length <= SAMPLE_LENGTH && (PLACEHOLDER.test(value) || SHELL_VARIABLE.test(value));
}
