const BUILTIN = 'builtin/';
const LONGEST = 255;
const SEGMENT = /^(?!\.+$)[\w.-]+$/;

/** The name of the built-in that a source names, if it names one. */
export function builtinOf(source: string): string | undefined {
  return source.startsWith(BUILTIN) ? source.slice(BUILTIN.length) : undefined;
}

/** Whether it names a repository. Its parts are then safe in a URL and as names of folders. */
export function isForgeAddress(source: string): boolean {
  const [host, ...segments] = source.split('/');
  const isDeepEnough = host === 'github.com' ? segments.length === 2 : host === 'gitlab.com' && segments.length >= 2;
  return source.length <= LONGEST && isDeepEnough && segments.every((segment) => SEGMENT.test(segment));
}
