// The guard's `config`, and its static check. `reins validate` loads this file alone, so it keeps clear of the analysis.

import * as z from 'zod/mini';
import { type Diagnostic, error, type Path } from '../../diagnostics/diagnostic.ts';
import { checkSchema } from '../../diagnostics/schema.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { ProviderConfig } from '../../engine/plan.ts';
import { conditionFault } from './policy/condition.ts';
import { commandWords, isGlob } from './policy/patterns.ts';
import { isBinding, RULE_IDS, selectsRule } from './rules/ids.ts';

const text = z.string().check(z.minLength(1), z.maxLength(4096));
const oneOrMore = <T extends z.ZodMiniType>(item: T) => z.union([item, z.array(item).check(z.minLength(1))]);
const passing = (test: (value: string) => boolean, code: string, message: string) =>
  text.check(z.refine(test, { error: message, params: { code } }));

const glob = passing(
  isGlob,
  'invalid_glob',
  'It must be a glob whose brackets and braces are closed, with no leading "!".',
);
const command = passing(
  (value) => commandWords(value) !== undefined,
  'invalid_command',
  'It must be a program and some of its arguments, such as "npm publish", with no pipe, redirection or open quote.',
);
const mode = z.enum(['enforce', 'watch']);
const example = z.union([
  z.string().check(z.minLength(1)),
  z.strictObject({
    read: z.optional(text),
    write: z.optional(text),
    tool: z.optional(text),
    input: z.optional(z.record(z.string(), z.json())),
  }),
]);

const ruleSchema = z.strictObject({
  id: z.string().check(z.regex(/^[A-Za-z0-9_.-]{1,128}$/)),
  command: z.optional(oneOrMore(command)),
  path: z.optional(oneOrMore(glob)),
  access: z.optional(oneOrMore(z.enum(['read', 'write', 'delete']))),
  tool: z.optional(oneOrMore(glob)),
  when: z.optional(text),
  reason: z.optional(text),
  mode: z.optional(mode),
  examples: z.optional(z.strictObject({ block: z.optional(z.array(example)), allow: z.optional(z.array(example)) })),
});

const exceptionSchema = z.strictObject({
  rule: oneOrMore(text),
  path: z.optional(oneOrMore(glob)),
  command: z.optional(oneOrMore(command)),
});

const schema = z.strictObject({
  mode: z.optional(mode),
  watch: z.optional(z.array(text)),
  rules: z.optional(z.array(ruleSchema)),
  exceptions: z.optional(z.array(exceptionSchema)),
});

export type GuardConfig = z.infer<typeof schema>;
export type UserRule = z.infer<typeof ruleSchema>;
export type Exception = z.infer<typeof exceptionSchema>;
export type Example = z.infer<typeof example>;

/** For a config that `checkGuardConfig` accepted. */
export function readGuardConfig(config: ProviderConfig): GuardConfig {
  return z.parse(schema, config, { jitless: true });
}

export function listOf<T extends string>(value: T | readonly T[] | undefined): readonly T[] {
  return typeof value === 'string' ? [value] : (value ?? []);
}

/** Paths start inside `config`. */
export function checkGuardConfig(config: ProviderConfig): Diagnostic[] {
  const faults = checkSchema(schema, config);
  if (faults.length > 0) return faults;
  const { rules = [], exceptions = [], watch } = readGuardConfig(config);
  const ids = new Set<string>(RULE_IDS);
  for (const [at, rule] of rules.entries()) {
    faults.push(...checkRule(rule, ['rules', at], ids));
    ids.add(rule.id);
  }
  const checkIds = (selectors: string | readonly string[] | undefined, path: Path) =>
    listOf(selectors).flatMap((selector, at) => {
      if (ids.has(selector) || [...ids].some((id) => selectsRule(selector, id))) return [];
      const hint = selector === 'self.*' ? ' Each self rule must be named in full.' : didYouMean(selector, ids);
      return error('unknown_rule', `No rule has this id.${hint}`, {
        path: typeof selectors === 'string' ? path : [...path, at],
        remedy: 'The built-in rules are listed in docs/rules.md.',
      });
    });
  return faults.concat(
    checkIds(watch, ['watch']),
    exceptions.flatMap(({ rule }, at) => checkIds(rule, ['exceptions', at, 'rule'])),
  );
}

function checkRule(rule: UserRule, path: Path, taken: ReadonlySet<string>): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const fault = (code: string, message: string, ...at: Path) =>
    faults.push(error(code, message, { path: [...path, ...at] }));
  if (taken.has(rule.id)) fault('duplicate_rule', 'Another rule, built in or above, has this id.', 'id');
  else if (isBinding(rule.id)) fault('reserved_rule', 'Ids that start with "self." are kept for built-in rules.', 'id');
  if (!(rule.command || rule.path || rule.tool || rule.when)) {
    fault('empty_rule', 'A rule needs at least one of: command, path, tool, when.');
  }
  if (rule.access && !rule.path) fault('access_without_path', 'This field only has a meaning beside path.', 'access');
  const condition = rule.when && conditionFault(rule.when);
  if (condition) fault('invalid_condition', condition, 'when');
  for (const verdict of ['block', 'allow'] as const) {
    for (const [at, given] of rule.examples?.[verdict]?.entries() ?? []) {
      if (typeof given === 'string' || given.read || given.write || given.tool) continue;
      fault('empty_example', 'An example is a command, or has one of: read, write, tool.', 'examples', verdict, at);
    }
  }
  return faults;
}
