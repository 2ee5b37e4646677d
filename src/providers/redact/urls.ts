import { isPlaceholder } from './looks.ts';
import { type Finder, matchAt, type Span } from './span.ts';

const AFTER_SCHEME = /:\/\/|:\\\/\\\//g;
/** A password may hold `@`, so it runs to the last one. An image's digest is not a host. */
const userinfo = (excluded: string) =>
  new RegExp(String.raw`([^\s:/"'\`<>\\[]{0,128}):([^\s"'\`<>\\${excluded}]{4,256})@(?!sha256:)(?=[\w[$%{/])`, 'y');
const STRICT = userinfo('/');
/** People paste generated passwords into these without escaping them. */
const LENIENT = userinfo('');
const AFTER_DATABASE_SCHEME = /(?<=(?:postgres|postgresql|mysql|mariadb|mongodb|rediss?|amqps?)(?:\+\w{1,12})?)/y;
/** `host:8080?mail=a@b` has a port, not a password. */
const PORT = /^\d{1,5}[/?#,;]/;

const PARAMETER = /(?:[?&](?:password|passwd|pwd)|;(?:Password|Pwd|PWD))=([^\s&;"'`<>\\]{4,256})/g;
/** Minified code, such as `a&&password==b` or `;Password=f(x)`. */
const CODE = /^=|[()]/;

/** Passwords in URLs and connection strings. The rest of the address stays readable. */
export const findUrlPasswords: Finder = (text, spans) => {
  if (text.includes('@')) findInUserinfo(text, spans);
  for (let match = matchAt(PARAMETER, text, 0); match; match = PARAMETER.exec(text)) {
    const [, password = ''] = match;
    if (!CODE.test(password) && !isPlaceholder(password)) spans.push(endingAt(PARAMETER.lastIndex, password));
  }
};

function findInUserinfo(text: string, spans: Span[]): void {
  for (let scheme = matchAt(AFTER_SCHEME, text, 0); scheme; scheme = AFTER_SCHEME.exec(text)) {
    const start = AFTER_SCHEME.lastIndex;
    const match =
      matchAt(STRICT, text, start) ??
      (matchAt(AFTER_DATABASE_SCHEME, text, scheme.index) && matchAt(LENIENT, text, start));
    if (!match) continue;
    const [whole, user, password = ''] = match;
    AFTER_SCHEME.lastIndex = start + whole.length;
    if (password === user || PORT.test(password) || isPlaceholder(password)) continue;
    spans.push(endingAt(start + whole.length - 1, password));
  }
}

function endingAt(end: number, password: string): Span {
  return { start: end - password.length, end, kind: 'password' };
}
