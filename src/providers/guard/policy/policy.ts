import { type Diagnostic, error } from '../../../diagnostics/diagnostic.ts';
import type { Call, Scene, ToolCall } from '../../../engine/call.ts';
import type { Effect } from '../../../engine/provider.ts';
import { analyse } from '../analyse.ts';
import { type Example, type Exception, type GuardConfig, listOf } from '../config.ts';
import { shown } from '../facts/text.ts';
import { isBinding, RULE_IDS, selectsRule } from '../rules/ids.ts';
import { RULES } from '../rules/index.ts';
import { Layout } from '../rules/layout.ts';
import type { Finding } from '../rules/rule.ts';
import { commandMatcher } from './patterns.ts';
import { type Check, compileRule, pathPatterns, type Subject } from './user-rules.ts';

interface ActiveCheck extends Check {
  readonly watched: boolean;
  readonly exceptions: readonly ((finding: Finding) => boolean)[];
}

/** A config, compiled for one launch. */
export class Policy {
  readonly #config: GuardConfig;
  readonly #scene: Scene;
  readonly #layout: Layout;
  readonly #checks: readonly ActiveCheck[];

  constructor(config: GuardConfig, scene: Scene) {
    const layout = new Layout(scene);
    const { rules = [], exceptions = [], watch = [], mode } = config;
    const activate = (check: Check, own = mode): ActiveCheck => ({
      ...check,
      watched: (own === 'watch' && !isBinding(check.id)) || watch.some((selector) => selectsRule(selector, check.id)),
      exceptions: exceptions
        .filter(({ rule }) => listOf(rule).some((selector) => selectsRule(selector, check.id)))
        .map((exception) => compileException(exception, layout)),
    });
    const builtIn = RULE_IDS.map((id): Check => {
      const { why, instead, find } = RULES[id];
      return { id, text: `${why} ${instead}`, find: ({ facts }) => find(facts, layout) };
    });
    this.#config = config;
    this.#scene = scene;
    this.#layout = layout;
    this.#checks = [
      ...builtIn.map((check) => activate(check)),
      ...rules.map((rule) => activate(compileRule(rule, layout), rule.mode)),
    ];
  }

  /** One effect for each rule and target. */
  judge({ tool, cwd }: Call): Effect[] {
    if (!tool) return [];
    const subject = this.#subject(tool, cwd);
    const effects: Effect[] = [];
    for (const check of this.#checks) {
      const all = objections(check, subject);
      if (all.length === 0) continue;
      const findings = all.filter(({ noteOnly }) => !noteOnly);
      const reasonCode = check.id;
      if (check.watched || findings.length === 0) effects.push({ type: 'observe', reasonCode });
      else {
        const texts = new Map(findings.map(({ target, text }) => [shown(target), text ?? check.text]));
        const binding = isBinding(reasonCode) && { binding: true };
        for (const [target, text] of texts) effects.push({ type: 'block', reasonCode, target, text, ...binding });
      }
    }
    return effects;
  }

  /** Runs the examples of the users' rules, each against its own rule and that rule's exceptions. */
  selfTest(): Diagnostic[] {
    return (this.#config.rules ?? []).flatMap(({ examples }, at) => {
      const check = this.#checks[RULE_IDS.length + at];
      return (['block', 'allow'] as const).flatMap((verdict) =>
        (examples?.[verdict] ?? []).flatMap((example, index) => {
          const blocked =
            check && objections(check, this.#subject(exampleTool(example), this.#scene.projectRoot)).length > 0;
          if (blocked === (verdict === 'block')) return [];
          return error('example_failed', `The rule must ${verdict} this example, and does not.`, {
            path: ['rules', at, 'examples', verdict, index],
          });
        }),
      );
    });
  }

  #subject(tool: ToolCall, cwd: string): Subject {
    const { projectRoot, env, agent } = this.#scene;
    this.#layout.refresh(cwd);
    const { home, links } = this.#layout;
    return { tool, cwd, agent, facts: analyse(tool.intent, cwd, { home, projectRoot, env, links }) };
  }
}

function objections(check: ActiveCheck, subject: Subject): ReturnType<Check['find']> {
  const findings = check.find(subject);
  if (check.exceptions.length === 0) return findings;
  return findings.filter((finding) => !check.exceptions.some((excuses) => excuses(finding)));
}

/** An exception excuses single findings, never the rest of the call that they are in. */
function compileException({ path, command }: Exception, layout: Layout): (finding: Finding) => boolean {
  const paths = pathPatterns(listOf(path), layout);
  const isCommand = commandMatcher(listOf(command));
  return ({ path: at, by }) =>
    (!path || (at !== undefined && paths.some((pattern) => pattern.matches(at)))) &&
    (!command || (by !== undefined && isCommand(by)));
}

function exampleTool(example: Example): ToolCall {
  if (typeof example === 'string') {
    return {
      portableName: 'bash',
      nativeName: 'bash',
      callId: null,
      input: { command: example },
      intent: { command: example },
    };
  }
  const { read, write, tool, input } = example;
  const path = write ?? read;
  if (path === undefined) return { nativeName: tool ?? '', callId: null, input: input ?? {}, intent: {} };
  const access = write ? 'write' : 'read';
  const portableName = `file_${access}` as const;
  return {
    portableName,
    nativeName: tool ?? portableName,
    callId: null,
    input: input ?? { path },
    intent: { files: [{ access, path }] },
  };
}
