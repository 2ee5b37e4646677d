import { isPlaceholder, looksLikeId, looksRandom } from './looks.ts';
import { type Finder, matchAt } from './span.ts';

/** The end of a name, the sign that gives it a value in most languages and formats, and a long word. */
const ASSIGNMENT =
  /(?:key|secret|token|passw(?:or)?d|auth)(\\{0,3}["']? {0,16}(?:=>|:=|[:=]) {0,4}\\{0,3}["']?)([\w+/~.-]{20}[\w+/~.-]*=?=?)/gi;
const NAME_BEFORE = /(?<=([\w.-]{0,48}))/y;
const WORD = /^[\w+/~.-]{20}[\w+/~.-]*=?=?$/;

const SECRET_NAME =
  /(?:(?:api|secret|access|private|signing|encryption|master)[_-]?key|secret|passw(?:or)?d|(?:access|auth|api|refresh|session|bot|private)[_-]?token|_auth)$/i;
/** The style of an environment variable, in which a hash's or a UUID's shape is taken for a secret too. */
const SECRET_VARIABLE = /^[A-Z\d_]*(?:API_?KEY|SECRET|SECRET_KEY|_TOKEN|PASSWORD)$|^_authToken$/;
const AWS_SECRET_NAME = /secret[_-]?access[_-]?key$|aws[_-]?secret[_-]?key$/i;
const AWS_SECRET = /^[A-Za-z0-9+/]{40}$/;
/** `config.auth.v2Token`, in code. */
const MEMBER = /^[A-Za-z_]\w{0,23}(?:\.[A-Za-z_]\w{0,39})+$/;

/** The kind of secret that `value` is, when it is given to a setting of this name. */
export function assignedKind(name: string, value: string): string | undefined {
  const isVariable = SECRET_VARIABLE.test(name);
  if (!(isVariable || SECRET_NAME.test(name)) || !WORD.test(value) || isPlaceholder(value)) return undefined;
  if (AWS_SECRET_NAME.test(name) && AWS_SECRET.test(value) && /\d|[/+]/.test(value)) return 'aws-secret-key';
  const secret = looksLikeId(value) ? isVariable : looksRandom(value) && !MEMBER.test(value);
  return secret ? 'secret' : undefined;
}

/** Secrets with no format of their own, known by the name that they are given to and by their randomness. */
export const findAssignments: Finder = (text, spans) => {
  for (let match = matchAt(ASSIGNMENT, text, 0); match; match = ASSIGNMENT.exec(text)) {
    const [, sign = '', value = ''] = match;
    const end = ASSIGNMENT.lastIndex;
    const start = end - value.length;
    const kind = assignedKind(matchAt(NAME_BEFORE, text, start - sign.length)?.[1] ?? '', value);
    if (kind) spans.push({ start, end, kind });
  }
};
