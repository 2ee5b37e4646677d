import { type Diagnostic, error, hasErrors } from '../../diagnostics/diagnostic.ts';
import { formatPath } from '../../diagnostics/render.ts';
import { checkSchema, MOST_FAULTS, tooManyFaults } from '../../diagnostics/schema.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import type { Plan } from '../../engine/plan.ts';
import { sha256 } from '../source.ts';
import { readYaml } from '../yaml/document.ts';
import { toPlan } from './plan.ts';
import { type CheckBuiltin, checkRelations } from './relations.ts';
import { awSchema } from './schema.ts';

export interface LoadOptions {
  /** Only named in diagnostics. */
  readonly file?: string;
  /** Without it, a built-in's config is as opaque as any other. */
  readonly checkBuiltin?: CheckBuiltin;
}

export interface LoadedPlan {
  /** Present when no diagnostic is an error. Plain data, fit for `structuredClone`. */
  readonly plan?: Plan;
  /** In the order of the text. */
  readonly diagnostics: Diagnostic[];
  /** Adds the file and the range to a later diagnostic that has only a path. */
  locate(diagnostic: Diagnostic): Diagnostic;
}

/** A command loads its policy for trust and again for use, and a daemon loads the same one for each session. */
let last: (LoadOptions & { readonly revision: string; readonly loaded: LoadedPlan }) | undefined;

/** Checks an AW document against every static rule. Reads no file and starts nothing. */
export function loadPlan(bytes: Uint8Array, { file, checkBuiltin }: LoadOptions = {}): LoadedPlan {
  const revision = sha256(bytes);
  if (last?.revision !== revision || last.file !== file || last.checkBuiltin !== checkBuiltin) {
    const { value, ...checked } = checkDocument(bytes, { file, checkBuiltin });
    if (hasErrors(checked.diagnostics)) return checked;
    const plan = toPlan(awSchema.parse(value, { jitless: true }), revision);
    last = { revision, file, checkBuiltin, loaded: { plan, ...checked } };
  }
  return { ...last.loaded, diagnostics: [...last.loaded.diagnostics] };
}

/** The checks of `loadPlan`, without the cost of a Plan. */
export function checkDocument(bytes: Uint8Array, { file, checkBuiltin }: LoadOptions) {
  const { value, diagnostics: textFaults, locate } = readYaml(bytes, file);
  const other = otherFormat(asObject(value));
  if (other) return { value, diagnostics: [locate(other)], locate };
  const found = value === undefined ? [] : [...checkSchema(awSchema, value), ...checkRelations(value, checkBuiltin)];
  const all = [...textFaults, ...withoutEchoes(found.slice(0, 2 * MOST_FAULTS).map(locate), textFaults)];
  const listed = all.filter(({ code }) => code !== 'too_many_faults').slice(0, MOST_FAULTS);
  const diagnostics = listed.toSorted(byPosition);
  if (listed.length < all.length) diagnostics.push(locate(tooManyFaults()));
  return { value, diagnostics, locate };
}

/** One fault for a file that another verb reads, in the place of one for each of its fields. */
function otherFormat({ apiVersion, spec, operation }: JsonObject): Diagnostic | undefined {
  const fault = (format: string, command: string) =>
    error('not_a_policy', `This is ${format}, not a policy.`, { remedy: `Check it with \`reins ${command}\`.` });
  if (spec !== undefined) return undefined;
  if (apiVersion === 'reins/v1alpha1') return fault('a fleet manifest', 'fleet apply --dry-run -f FILE');
  return apiVersion === undefined && operation ? fault('an admission request', 'admit FILE.json') : undefined;
}

/** Leaves out repeats, and what only follows from a value or a merge that the reader refused. */
function withoutEchoes(found: readonly Diagnostic[], textFaults: readonly Diagnostic[]): Diagnostic[] {
  const pathsOf = (...codes: string[]) =>
    new Set(textFaults.filter(({ code }) => codes.includes(code)).map(({ path }) => formatPath(path ?? [])));
  const merged = pathsOf('merge_key');
  const nulled = pathsOf('custom_tag', 'wrong_tag', 'non_finite_number', 'not_unicode', 'unknown_alias', 'alias_cycle');
  const distinct = new Map(found.map((fault) => [JSON.stringify([fault.path, fault.message]), fault]));
  return [...distinct.values()].filter(
    ({ code, path = [] }) =>
      !nulled.has(formatPath(path)) && !(code === 'missing_field' && merged.has(formatPath(path.slice(0, -1)))),
  );
}

function byPosition({ range: one }: Diagnostic, { range: other }: Diagnostic): number {
  return (one?.start.line ?? 0) - (other?.start.line ?? 0) || (one?.start.column ?? 0) - (other?.start.column ?? 0);
}
