/** What a file's name says that it holds. A `json` file is an AW document or an admission request. */
export function formatOf(file: string): 'openclaw' | 'agent' | 'json' | 'policy' {
  if (/(^|\/)openclaw\.json5?$/i.test(file)) return 'openclaw';
  if (/\.hcl$/i.test(file)) return 'agent';
  return /\.json$/i.test(file) ? 'json' : 'policy';
}
