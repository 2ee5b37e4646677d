// Secrets with no format of their own, known by the name that they are given to and by their randomness.
import { isPlaceholder, looksLikeId, looksRandom } from './looks.ts';
import { type Finder, matchAt, type Span } from './span.ts';

const NAME_END = 'key(?:_base)?|secret|token|pass(?:word|wd|phrase)?|pwd|auth';
const QUOTE = String.raw`\\{0,3}["']`;
/** What gives a name its value: in most languages and formats, in XML, in a list of names and values, or a space. */
const SIGN = String.raw`(?:${QUOTE}\]?)?(?: {0,16}(?:=>|:=|[:=]) {0,4}|>|,?\s{0,40}"?[vV]alue"?: ?| {1,24})`;
/** Between quotes a password may hold any sign. Without them it ends where code or a query would go on. */
const [QUOTED, BARE] = [String.raw`[^\s"'\`\\]`, String.raw`[\w+/~.!@#$%^*?-]`];
const ASSIGNMENT = new RegExp(
  `(${NAME_END})(${SIGN})(?:${QUOTE}(${QUOTED}{12}${QUOTED}*)|(?:base64:)?(${BARE}{12}${BARE}*=?=?))`,
  'gi',
);
const NAME_BEFORE = /(?<=([\w.-]{0,48}))/y;

const PASSWORD_NAME = /pass(?:word|wd|phrase)$|[_.-](?:pass|pwd)$/i;
const SECRET_NAME =
  /(?:(?:api|app|secret|access|private|signing|encryption|master)[_-]?key(?:_base)?|secret|(?:access|auth|api|refresh|session|bot|private)[_-]?token|_auth)$/i;
const TOKEN_VARIABLE = /^[A-Z\d_]*_TOKEN$|^[xX]-[\w-]*-[tT]oken$/;
/** These also name ids, so a hash's or a UUID's shape is not taken for a secret. */
const LOOSE_NAME = /^-{0,2}(?:token|auth)$/i;
/** An option, or a line of `.netrc` or of a table. After any other name, a space is just prose. */
const SPACED_NAME = /^--|^(?:password|token)$/;
const AWS_SECRET_NAME = /secret[_-]?access[_-]?key$|aws[_-]?secret[_-]?key$/i;
const AWS_SECRET = /^[A-Za-z0-9+/]{40}$/;
/** Words, an address, `config.auth.v2Token` in code, a password's hash, or a wallet. */
const NO_SECRET = /\s|:\/\/|^[A-Za-z_]\w{0,23}(?:[?!]?\.[A-Za-z_]\w{0,39})+!?$|^\$\w{1,8}\$|^0x[\da-fA-F]{40}$/;
/** A variable that is named for the secret that it holds, such as `neo4jPassword`. */
const NAMED_FOR_ONE = /^(?:\$|this\.#?)?[a-z]\w*(?:Pass(?:word|wd|phrase)?|Pwd|Secret|Token|Key)\d?$/;
/** The start of a value that goes on with something else. */
const LEADING_WORD = /^[\w+/~.-]{20,}=?=?/;

/** A password may be shorter than other secrets, if it has a digit to tell it from a name in code. */
const LEAST_PASSWORD_LENGTH = 12;
const LEAST_LENGTH = 20;

/** The kind of secret that `value` is, when it is given to a setting of this name. */
export function assignedKind(name: string, value: string): string | undefined {
  if (value.length < LEAST_PASSWORD_LENGTH) return undefined;
  const isPassword = PASSWORD_NAME.test(name);
  if (value.length < LEAST_LENGTH && !(isPassword && /\d/.test(value))) return undefined;
  const isTelling = isPassword || SECRET_NAME.test(name) || TOKEN_VARIABLE.test(name);
  if (!(isTelling || LOOSE_NAME.test(name)) || /hashed/i.test(name)) return undefined;
  if (AWS_SECRET_NAME.test(name) && AWS_SECRET.test(value) && /\d|[/+]/.test(value)) return 'aws-secret-key';
  const isRandom = looksLikeId(value) ? isTelling : looksRandom(value);
  return isRandom && !NO_SECRET.test(value) && !NAMED_FOR_ONE.test(value) && !isPlaceholder(value)
    ? 'secret'
    : undefined;
}

function secretAt(start: number, name: string, value: string): Span | undefined {
  const kind = assignedKind(name, value);
  if (kind) return { start, end: start + value.length, kind };
  const [word = value] = LEADING_WORD.exec(value) ?? [];
  return word === value ? undefined : secretAt(start, name, word);
}

export const findAssignments: Finder = (text, spans) => {
  for (let match = matchAt(ASSIGNMENT, text, 0); match; match = ASSIGNMENT.exec(text)) {
    const [, ending = '', sign = '', quoted, value = quoted ?? ''] = match;
    const [nameEnd, end] = [match.index + ending.length, ASSIGNMENT.lastIndex];
    const name = matchAt(NAME_BEFORE, text, nameEnd)?.[1] ?? '';
    const isProse = sign.endsWith(' ') && !/[:=]/.test(sign) && !SPACED_NAME.test(name);
    const isLogin = text.endsWith('://', nameEnd - name.length);
    const start = end - value.length;
    const isVariable = sign === '=' && name === name.toUpperCase();
    const isCall = quoted === undefined && text[end] === '(' && !isVariable;
    // In `startsWith("password=")` the quote ends a string.
    const endsString = quoted !== undefined && text.slice(nameEnd - name.length - 1, start).match(/^(["'])[^"'\\]*\1$/);
    // Links to downloads and badges carry a `token`, and an agent has to be able to follow them.
    const isLink = name === 'token' && /[?&]/.test(text.charAt(match.index - 1));
    const span = isProse || isLogin || isCall || endsString || isLink ? undefined : secretAt(start, name, value);
    if (span) spans.push(span);
    // What was turned down may itself hold an assignment, as an address does.
    ASSIGNMENT.lastIndex = span?.end ?? nameEnd;
  }
};
