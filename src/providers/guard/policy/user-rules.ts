import type { ToolCall } from '../../../engine/call.ts';
import { listOf, type UserRule } from '../config.ts';
import { statusOf } from '../facts/disk.ts';
import type { Access, Facts, FileFact } from '../facts/facts.ts';
import { covers } from '../facts/paths.ts';
import { shown } from '../facts/text.ts';
import type { Layout } from '../rules/layout.ts';
import { type Finding, fileFinding } from '../rules/rule.ts';
import { type ConditionInput, compileCondition } from './condition.ts';
import { commandMatcher, nameMatcher, type PathPattern, pathPattern } from './patterns.ts';

/** One call under judgement. */
export interface Subject {
  readonly tool: ToolCall;
  readonly cwd: string;
  readonly agent: string;
  readonly facts: Facts;
}

/** A rule, built in or not, ready to judge calls. */
export interface Check {
  readonly id: string;
  readonly text: string;
  find(subject: Subject): (Finding & { readonly text?: string })[];
}

const ACCESSES: Readonly<Record<'read' | 'write' | 'delete', readonly Access[]>> = {
  read: ['read', 'search', 'send', 'copy'],
  write: ['write', 'edit', 'append', 'format'],
  delete: ['delete', 'move'],
};

const UNDECIDED =
  "The rule's condition could not be worked out for this call, so it is blocked. Tell the user: it may need has() or a tool field.";

/** Relative patterns hold in every worktree of the project. */
export function pathPatterns(patterns: readonly string[], layout: Layout): PathPattern[] {
  return patterns.flatMap((pattern) => layout.roots.map((root) => pathPattern(pattern, root, layout.home)));
}

function touches({ path, real, recursive, access, host }: FileFact, pattern: PathPattern, layout: Layout): boolean {
  if (host) return false;
  if (pattern.matches(real) || pattern.matches(path)) return true;
  // Removing a folder removes what the pattern names in it.
  const { base } = pattern;
  const removes = recursive && ACCESSES.delete.includes(access) && base !== undefined && covers(real, base);
  return removes && (!layout.onDisk || statusOf(base) !== undefined);
}

function conditionInput({ tool, cwd, agent, facts }: Subject, { project, home }: Layout): ConditionInput {
  return {
    tool: tool.nativeName,
    input: tool.input,
    cwd,
    project,
    home,
    agent,
    commands: facts.commands.map(({ program, args, cwd, host = '' }) => ({
      program: shown(program),
      args: args.map(shown),
      cwd: shown(cwd),
      host,
    })),
    files: facts.files.map(({ access, real, recursive, host = '' }) => ({
      access,
      path: shown(real),
      recursive,
      host,
    })),
    queries: facts.queries.map(({ language, text, database }) => ({
      language,
      text: shown(text),
      database: shown(database),
    })),
  };
}

/** All the parts that a rule has must hold. With both `command` and `path`, that command must touch that path. */
export function compileRule(rule: UserRule, layout: Layout): Check {
  const isTool = rule.tool && nameMatcher(listOf(rule.tool));
  const isCommand = rule.command && commandMatcher(listOf(rule.command));
  const paths = pathPatterns(listOf(rule.path), layout);
  const accesses = listOf<keyof typeof ACCESSES>(rule.access ?? ['write', 'delete']).flatMap(
    (access) => ACCESSES[access],
  );
  const holds = rule.when && compileCondition(rule.when);

  const candidates = ({ tool, facts }: Subject): Finding[] => {
    if (isTool && !isTool(tool.nativeName) && !(tool.portableName && isTool(tool.portableName))) return [];
    if (rule.path) {
      return facts.files
        .filter((file) => accesses.includes(file.access) && paths.some((pattern) => touches(file, pattern, layout)))
        .filter(({ by }) => !isCommand || (by && isCommand(by)))
        .map(fileFinding);
    }
    if (!isCommand) return [{ target: tool.nativeName }];
    return facts.commands.filter(isCommand).map((by) => ({ target: `${by.program} in ${by.cwd}`, path: by.cwd, by }));
  };

  return {
    id: rule.id,
    text: rule.reason ?? "This project's policy does not allow it. Ask the user if it is needed.",
    find(subject) {
      const findings = candidates(subject);
      if (!holds || findings.length === 0) return findings;
      const result = holds(conditionInput(subject, layout));
      if (result === undefined) return findings.map((finding) => ({ ...finding, text: UNDECIDED }));
      return result ? findings : [];
    },
  };
}
