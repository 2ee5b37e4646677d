/** Absolute and sorted. It passes over links, what git ignores, and hidden files that no glob names. */
export async function findFiles(globs: readonly string[], cwd: string): Promise<string[]> {
  const { globby } = await import('globby');
  const options = { gitignore: true, followSymbolicLinks: false, suppressErrors: true, expandDirectories: false };
  return (await globby(globs, { ...options, cwd, absolute: true })).sort();
}
