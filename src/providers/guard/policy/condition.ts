// A rule's `when`: a CEL expression over the facts of a call.
import { createRequire } from 'node:module';
import type { Environment, ParseResult } from '@marcbachmann/cel-js';
import type { RE2JS } from 're2js';
import type { Json } from '../../../engine/json.ts';

/** What a condition can see. Paths and arguments are in the form that `shown` gives. */
export interface ConditionInput {
  readonly tool: string;
  readonly input: Json;
  readonly cwd: string;
  readonly project: string;
  readonly home: string;
  readonly agent: string;
  readonly commands: readonly { program: string; args: string[]; cwd: string; host: string }[];
  readonly files: readonly { access: string; path: string; recursive: boolean; host: string }[];
  readonly queries: readonly { language: string; text: string; database: string }[];
}

// Few policies have a condition, and these take longer to load than all the rest of a validation.
const cel = (): typeof import('@marcbachmann/cel-js') => createRequire(import.meta.url)('@marcbachmann/cel-js');
const re2 = (): typeof import('re2js') => createRequire(import.meta.url)('re2js');

const LINEAR_MATCH = 'matchesInLinearTime';

function newEnvironment(patterns: Map<string, RE2JS>): Environment {
  return new (cel().Environment)()
    .registerType({
      name: 'Command',
      schema: { program: 'string', args: 'list<string>', cwd: 'string', host: 'string' },
    })
    .registerType({ name: 'File', schema: { access: 'string', path: 'string', recursive: 'bool', host: 'string' } })
    .registerType({ name: 'Query', schema: { language: 'string', text: 'string', database: 'string' } })
    .registerVariable('tool', 'string')
    .registerVariable('input', 'dyn')
    .registerVariable('cwd', 'string')
    .registerVariable('project', 'string')
    .registerVariable('home', 'string')
    .registerVariable('agent', 'string')
    .registerVariable('commands', 'list<Command>')
    .registerVariable('files', 'list<File>')
    .registerVariable('queries', 'list<Query>')
    .registerFunction(
      `string.${LINEAR_MATCH}(string): bool`,
      (text: string, pattern: string) => patterns.get(pattern)?.test(text) === true,
    );
}

let shared: { environment: Environment; patterns: Map<string, RE2JS> } | undefined;

class ConditionFault extends Error {}

/** The library's own `matches` backtracks, so each use is pointed at RE2, which is what CEL specifies. */
function useLinearMatching(node: unknown, patterns: Map<string, RE2JS>): void {
  if (Array.isArray(node)) for (const child of node) useLinearMatching(child, patterns);
  if (typeof node !== 'object' || node === null || !('op' in node && 'args' in node)) return;
  if (node.op === 'rcall' && Array.isArray(node.args) && node.args[0] === 'matches') {
    const pattern = node.args[2]?.[0];
    if (pattern?.op !== 'value' || typeof pattern.args !== 'string')
      throw new ConditionFault('The pattern in matches() must be a string literal.');
    try {
      patterns.set(pattern.args, re2().RE2JS.compile(pattern.args));
    } catch {
      throw new ConditionFault(
        'The pattern in matches() must be in RE2 syntax, which has no look-around or back-references.',
      );
    }
    node.args[0] = LINEAR_MATCH;
  }
  useLinearMatching(node.args, patterns);
}

function compile(source: string): ParseResult {
  const patterns = shared?.patterns ?? new Map<string, RE2JS>();
  shared ??= { environment: newEnvironment(patterns), patterns };
  const expression = shared.environment.parse(source);
  useLinearMatching(expression.ast, patterns);
  const { valid, type, error } = expression.check();
  if (!valid) throw error;
  if (type !== 'bool' && type !== 'dyn') throw new ConditionFault('The condition must be true or false.');
  return expression;
}

/** What is wrong with a condition, in words that quote none of it. */
export function conditionFault(source: string): string | undefined {
  try {
    compile(source);
    return undefined;
  } catch (thrown) {
    if (thrown instanceof ConditionFault) return thrown.message;
    const { code, range } = thrown as { code?: string; range?: { start: number } };
    const where = range ? ` at character ${range.start + 1}` : '';
    return `It must be a CEL condition on tool, input, cwd, project, home, agent, commands, files or queries: ${code?.replaceAll('_', ' ') ?? 'error'}${where}.`;
  }
}

/** The result is undefined for a call on which the condition fails, such as one that lacks a field it reads. */
export function compileCondition(source: string): (input: ConditionInput) => boolean | undefined {
  const expression = compile(source);
  return (input) => {
    try {
      const result: unknown = expression(input);
      return typeof result === 'boolean' ? result : undefined;
    } catch {
      return undefined;
    }
  };
}
