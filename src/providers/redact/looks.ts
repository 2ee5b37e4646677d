// Judgements of a value by its looks, for the places where no format proves that it is a secret.

const HEX = /^(?=.*\d)(?=.*[a-f])[\da-f]*$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** The start of a long value says enough. */
const SAMPLE_LENGTH = 256;
/** Random letters and digits change sort at about 4 places in 10, and names in camelCase at under 2. */
const LEAST_CHANGE_RATE = 0.27;

type Sort = 'lower' | 'upper' | 'digit' | 'other';

function sortOf(character: string): Sort {
  if (character >= 'a' && character <= 'z') return 'lower';
  if (character >= 'A' && character <= 'Z') return 'upper';
  return character >= '0' && character <= '9' ? 'digit' : 'other';
}

/** Whether a machine made it, rather than a person from words. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  if (HEX.test(sample)) return true;
  let changes = 0;
  let previous: Sort = 'other';
  for (let at = 0; at < sample.length; at++) {
    const sort = sortOf(sample.charAt(at));
    const continuesWord = sort === previous || (previous === 'upper' && sort === 'lower');
    if (!continuesWord && sort !== 'other' && previous !== 'other') changes++;
    previous = sort;
  }
  return changes > 0 && changes >= sample.length * LEAST_CHANGE_RATE;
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
