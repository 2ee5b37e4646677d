import { type $ZodIssue, type $ZodObject, type $ZodRawIssue, type $ZodType, safeParse } from 'zod/v4/core';
import { type Diagnostic, error, type Path } from './diagnostic.ts';
import { hiddenKey, readsAsName } from './keys.ts';
import { didYouMean } from './suggest.ts';

/** A check stops listing faults here. */
export const MOST_FAULTS = 1000;

export function tooManyFaults(): Diagnostic {
  return error('too_many_faults', `There are more than ${MOST_FAULTS} faults, and not all are listed.`);
}

/**
 * Every way in which `value` breaks a schema, of `zod` or `zod/mini`. A message that the schema sets is used as it
 * is, so it must quote no value; a refinement may name its diagnostic's code in `params.code`.
 * Beware that `z.record` does not look at a key named `__proto__`.
 */
export function checkSchema(schema: $ZodType, value: unknown): Diagnostic[] {
  const fieldsBeside: FieldsBeside = new Map();
  const wording = (issue: $ZodRawIssue) => {
    if (issue.code === 'unrecognized_keys') {
      fieldsBeside.set(issue.keys, Object.keys((issue.inst as $ZodObject)._zod.def.shape ?? {}));
    }
    return describe(issue);
  };
  try {
    const issues = safeParse(schema, value, { error: wording, reportInput: true, jitless: true }).error?.issues ?? [];
    const faults: Diagnostic[] = [];
    for (const fault of translate(issues, [], { root: value, fieldsBeside })) {
      if (faults.push(fault) > MOST_FAULTS) return faults.with(-1, tooManyFaults());
    }
    return faults;
  } catch (failure) {
    // zod passes all the issues of a field as the arguments of one call, which overflows at about 100,000.
    if (failure instanceof RangeError) return [tooManyFaults()];
    throw failure;
  }
}

/** From an issue's list of unknown keys to the fields that its object accepts. */
type FieldsBeside = Map<readonly string[], readonly string[]>;

interface Context {
  readonly root: unknown;
  readonly fieldsBeside: FieldsBeside;
}

const CODES: Partial<Record<$ZodIssue['code'], string>> = {
  invalid_type: 'wrong_type',
  too_big: 'too_large',
  too_small: 'too_small',
  invalid_format: 'invalid_format',
};

function* translate(issues: readonly $ZodIssue[], base: Path, context: Context): Generator<Diagnostic> {
  for (const issue of issues) {
    const fullPath = [...base, ...(issue.path as Path)];
    const { path, found } = follow(context.root, fullPath);
    if (issue.code === 'unrecognized_keys') {
      yield* unknownFields(issue.keys, context.fieldsBeside.get(issue.keys) ?? [], found as object, path);
      continue;
    }
    const intended = issue.code === 'invalid_union' ? intendedOption(issue.errors) : undefined;
    if (intended) {
      yield* translate(intended, fullPath, context);
    } else if (issue.code === 'invalid_key') {
      yield error('invalid_name', issue.issues[0]?.message ?? issue.message, { path });
    } else if (found === undefined && !(issue.code === 'custom' && issue.params?.code)) {
      yield error('missing_field', `This field is required. ${issue.message}`, { path });
    } else {
      const code = (issue.code === 'custom' ? issue.params?.code : CODES[issue.code]) ?? 'invalid_value';
      yield error(code, issue.message, { path });
    }
  }
}

function* unknownFields(keys: readonly string[], accepted: readonly string[], object: object, path: Path) {
  const positions = new Map(Object.keys(object).map((key, index) => [key, index]));
  const absent = accepted.filter((field) => !positions.has(field));
  const list = accepted.length ? ` Accepted here: ${accepted.join(', ')}.` : '';
  for (const key of keys) {
    const hint = didYouMean(key, absent);
    // A stray item between braces becomes a key with no value.
    const shown = readsAsName(key) && (hint !== '' || Reflect.get(object, key) !== null);
    yield error('unknown_field', `This field is not known.${hint}${list}`, {
      path: [...path, shown ? key : hiddenKey(positions.get(key) ?? 0)],
    });
  }
}

/** The value at a path, and the path with each key that could be a stray value hidden. */
function follow(root: unknown, fullPath: Path): { path: Path; found: unknown } {
  let found = root;
  const path = fullPath.map((part) => {
    const parent = Object(found);
    const present = Object.hasOwn(parent, part);
    found = present ? parent[part] : undefined;
    const shown = !present || typeof part === 'number' || /^[\w$.-]{1,128}$/.test(part);
    return shown ? part : hiddenKey(Object.keys(parent).indexOf(part));
  });
  return { path, found };
}

const isMismatch = ({ code, path }: $ZodIssue) => !path.length && (code === 'invalid_type' || code === 'invalid_value');

/** The issues of the only option of a union that has the value's type. */
function intendedOption(options: readonly $ZodIssue[][]): $ZodIssue[] | undefined {
  const fitting = options.filter((issues) => !issues.some(isMismatch));
  return fitting.length === 1 ? fitting[0] : undefined;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  number: 'a number',
  bigint: 'a very large number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a mapping',
  record: 'a mapping',
  map: 'a mapping',
  null: 'null',
};

function describe(issue: $ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.expected, issue.input);
    case 'invalid_value':
      return oneOf(issue.values, issue.input);
    case 'too_big':
      return bound(issue.origin, issue.inclusive === false ? 'less than' : 'at most', issue.maximum);
    case 'too_small':
      return bound(issue.origin, issue.inclusive === false ? 'more than' : 'at least', issue.minimum);
    case 'invalid_format':
      return issue.format === 'regex' ? `It must match ${issue.pattern}.` : `It must be a valid ${issue.format}.`;
    case 'invalid_union':
      return noOption(issue);
    default:
      return 'This value is not accepted.';
  }
}

function wrongType(expected: string, given: unknown): string {
  const wanted = `It must be ${TYPE_NAMES[expected] ?? expected}`;
  if (given === undefined) return `${wanted}.`;
  const type = given === null ? 'null' : Array.isArray(given) ? 'array' : typeof given;
  const needsQuotes = expected === 'string' && ['number', 'bigint', 'boolean'].includes(type);
  return `${wanted}, not ${TYPE_NAMES[type] ?? type}.${needsQuotes ? ' Put it in quotes.' : ''}`;
}

function oneOf(values: readonly unknown[], given: unknown): string {
  const names = values.filter((value) => typeof value === 'string');
  if (values.length === 1) return `It must be ${values[0]}.`;
  return `It must be one of: ${values.join(', ')}.${didYouMean(given, names)}`;
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  const unit = { string: 'characters', array: 'items', set: 'items', map: 'entries' }[origin];
  if (!unit) return `It must be ${relation} ${limit}.`;
  return relation === 'at least' && limit === 1
    ? 'It must not be empty.'
    : `It must have ${relation} ${limit} ${unit}.`;
}

function noOption(issue: Extract<$ZodRawIssue, { code: 'invalid_union' }>): string {
  if (issue.discriminator && Array.isArray(issue.options)) {
    return oneOf(issue.options, Object(issue.input)[issue.discriminator]);
  }
  const forms = issue.errors.flat().flatMap((inner: $ZodIssue) => {
    if (!isMismatch(inner)) return [];
    if (inner.code === 'invalid_type') return TYPE_NAMES[inner.expected] ?? inner.expected;
    return inner.code === 'invalid_value' ? inner.values.map(String) : [];
  });
  const allMismatch = issue.errors.length > 0 && issue.errors.every((option) => option.some(isMismatch));
  return allMismatch ? `It must be ${[...new Set(forms)].join(' or ')}.` : 'It has none of the accepted forms.';
}
