import compare from 'semver/functions/compare.js';
import valid from 'semver/functions/valid.js';
import { type Comparison, isExactVersion, parseConstraint } from '../../config/agent/constraint.ts';

const HOLDS: Readonly<Record<Exclude<Comparison['operator'], '~>'>, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '!=': (order) => order !== 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
};

export interface Versioned {
  readonly version: string;
  /** Marked so by its forge, whatever its number says. */
  readonly isPrerelease?: boolean;
}

/** By Terraform's rules: missing parts are 0, and only an exact constraint takes a pre-release. */
export function satisfies({ version, isPrerelease }: Versioned, constraint: string): boolean {
  const comparisons = parseConstraint(constraint);
  if (!comparisons || !isExactVersion(version) || !valid(version)) return false;
  const mustBeNamed = isPrerelease || /^[\d.]+-/.test(version);
  if (mustBeNamed && !comparisons.some(({ operator }) => operator === '=')) return false;
  return comparisons.every(({ operator, parts, prerelease }) => {
    const order = compare(version, [...parts, 0, 0].slice(0, 3).join('.') + prerelease, { loose: true });
    if (operator !== '~>') return HOLDS[operator](order);
    const fixed = parts.slice(0, Math.max(1, parts.length - 1));
    return order >= 0 && version.startsWith(`${fixed.join('.')}.`);
  });
}

export function newestMatch<Release extends Versioned>(releases: readonly Release[], constraint: string) {
  return releases
    .filter((release) => satisfies(release, constraint))
    .sort((one, other) => compare(one.version, other.version))
    .at(-1);
}
