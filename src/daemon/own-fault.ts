/** An unforeseen error's kind and where it arose. Its message is left out, since that may quote a call or a setting. */
export function traceOf(failure: unknown): string {
  if (!(failure instanceof Error)) return 'Something that is not an error was thrown.';
  const { name, code, message, stack = '' } = failure as NodeJS.ErrnoException;
  const frames = stack.replace(message, '').match(/^ {4}at .*/gm) ?? [];
  return [code ? `${name} (${code})` : name, ...frames].join('\n');
}

/** The daemon's stderr is its log. */
export function logFault(failure: unknown): void {
  console.error(`${new Date().toISOString()} ${traceOf(failure)}`);
}
