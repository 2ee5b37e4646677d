// What the policy would say to a command, as `reins check` finds it, and what the guard read in it. It is never run.
import { homedir } from 'node:os';
import type { Context } from '../cli/context.ts';
import { DryRun } from '../cli/dry-run.ts';
import { redactorAt } from '../cli/replay/shown-call.ts';
import { projectRoot } from '../config/repository.ts';
import type { Intent } from '../engine/call.ts';
import { builtinName, type Plan } from '../engine/plan.ts';
import { hostNamed } from '../hosts/registry.ts';
import { analyse } from '../providers/guard/analyse.ts';
import { LinkFollower } from '../providers/guard/facts/disk.ts';
import { shown } from '../providers/guard/facts/text.ts';
import type { Stage } from './site.ts';

const MOST_FACTS = 50;

export async function tryCommand(command: string, context: Context, stage: Stage) {
  const { directory, env } = stage;
  const { plan, skipped } = stage.startsPrograms ? { plan: context.plan, skipped: [] } : withoutPrograms(context.plan);
  const host = hostNamed([...plan.agents.values()][0]?.adapter ?? 'claude');
  const tool = host.tools.portableCall('bash', { command });
  const native = { tool: 'bash', input: { command } };
  const dryRun = new DryRun({ ...context, plan }, env);
  const { outcome, rule, failure, blocks, steps } = await dryRun
    .decide(host, directory, { event: 'tool.before', sessionId: null, cwd: directory, tool, native })
    .finally(() => dryRun.close());

  // The analysis fills in variables, and some hold secrets.
  const redactor = redactorAt({ adapter: host.adapter, directory }, [plan], env);
  const mask = (text: string) => redactor.redact(shown(text), directory) as string;
  const rewritten = outcome.verdict === 'rewritten' ? host.tools.interpret(tool.nativeName, outcome.input) : undefined;
  return {
    verdict: outcome.verdict,
    rule,
    failure,
    reason: outcome.verdict === 'blocked' ? mask(outcome.reason) : undefined,
    targets: [...new Set(blocks.flatMap(({ target }) => target ?? []))].slice(0, MOST_FACTS).map(mask),
    rewritten: rewritten?.command && mask(rewritten.command),
    steps,
    skipped,
    host: host.title,
    directory,
    understood: understood(rewritten ?? tool.intent, stage, mask),
  };
}

function understood(intent: Intent, { directory, env }: Stage, mask: (text: string) => string) {
  const root = projectRoot(directory);
  const surroundings = { home: env.HOME || homedir(), projectRoot: root, env, links: new LinkFollower(root) };
  const { commands, files, queries, downloadsRun, gaps } = analyse(intent, directory, surroundings);
  const first = <Fact, Shown>(facts: readonly Fact[], show: (fact: Fact) => Shown) => ({
    items: facts.slice(0, MOST_FACTS).map(show),
    more: Math.max(0, facts.length - MOST_FACTS),
  });
  const on = (host: string | undefined) => host && mask(host);
  return {
    commands: first(commands, ({ program, args, cwd, host }) => ({
      program: mask(program),
      args: mask(args.map((arg) => (/^$|\s/.test(arg) ? `'${arg}'` : arg)).join(' ')),
      cwd: cwd === directory ? undefined : mask(cwd),
      host: on(host),
    })),
    files: first(files, ({ access, real, recursive, host }) => ({
      access,
      path: mask(real),
      recursive,
      host: on(host),
    })),
    queries: first(queries, ({ language, text, database }) => ({
      language,
      text: mask(text),
      database: mask(database),
    })),
    runsDownload: downloadsRun.length > 0,
    gaps: [...gaps],
  };
}

function withoutPrograms(plan: Plan): { plan: Plan; skipped: string[] } {
  const skipped = [...plan.providers].filter(([, { argv }]) => !builtinName(argv)).map(([id]) => id);
  const events = [...plan.events].map(
    ([name, event]) =>
      [name, { ...event, steps: event.steps.filter(({ provider }) => !skipped.includes(provider)) }] as const,
  );
  return { plan: { ...plan, events: new Map(events) }, skipped };
}
