// Terraform's version constraints.

export interface Comparison {
  readonly operator: '=' | '!=' | '>' | '>=' | '<' | '<=' | '~>';
  /** One to three numbers, as written. */
  readonly parts: readonly number[];
  /** With its leading dash, or empty. */
  readonly prerelease: string;
}

const LONGEST = 1024;
const COMPARISON =
  /^(!=|>=|<=|~>|[=><])?\s*(\d{1,15}(?:\.\d{1,15}){0,2})(-[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?$/;

/** The comparisons that must all hold, or undefined if this is not a constraint. */
export function parseConstraint(text: string): Comparison[] | undefined {
  if (text.length > LONGEST) return undefined;
  const comparisons: Comparison[] = [];
  for (const item of text.split(',')) {
    const [, operator = '=', version, prerelease = ''] = COMPARISON.exec(item.trim()) ?? [];
    if (version === undefined) return undefined;
    comparisons.push({
      operator: operator as Comparison['operator'],
      parts: version.split('.').map(Number),
      prerelease,
    });
  }
  return comparisons;
}

/** Three numbers, and perhaps a pre-release: what a release's tag holds after its `v`. */
export function isExactVersion(text: string): boolean {
  return /^\d[\w.+-]*$/.test(text) && parseConstraint(text)?.[0]?.parts.length === 3;
}
