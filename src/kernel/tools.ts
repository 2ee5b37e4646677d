// Which tools a profile has now, and what they are called.
import { hash } from 'node:crypto';
import type { ToolSpec } from './protocol.ts';
import type { LoadedProvider } from './providers/loaded.ts';

/** What Anthropic, OpenAI and Google all accept. MCP also allows dots, a leading digit and 128 characters. */
const PORTABLE_NAME = /^[A-Za-z_][\w-]{0,63}$/;
const STEM_LENGTH = 57;

/** Each `tool` is a name or `*`. */
export type Scope = readonly { readonly provider: LoadedProvider; readonly tool: string }[];

/** The tools of slash command providers are the person's alone, and all others the model's. */
export type Caller = 'model' | 'person';

export interface Tool {
  /** What the model calls it, or the person after a slash. */
  readonly name: string;
  readonly provider: LoadedProvider;
  readonly spec: ToolSpec;
}

/** A tool keeps its own name unless another has it too, or a model's API would refuse it. */
export function toolsIn(scope: Scope, caller: Caller): Tool[] {
  const byId = new Map<string, Omit<Tool, 'name'>>();
  for (const { provider, tool } of scope) {
    if ((provider.category === 'slashcommand') !== (caller === 'person')) continue;
    for (const spec of provider.offer.tools) {
      if (tool === '*' || tool === spec.name) byId.set(`${provider.name}.${spec.name}`, { provider, spec });
    }
  }
  const shared = repeated(Array.from(byId.values(), ({ spec }) => spec.name));
  const wanted = Array.from(byId, ([id, { provider, spec }]) => {
    return { id, provider, spec, name: shared.has(spec.name) ? `${provider.name}__${spec.name}` : spec.name };
  });
  const stillShared = repeated(wanted.map(({ name }) => name));
  return wanted.map(({ id, name, ...tool }) => {
    if (PORTABLE_NAME.test(name) && !stillShared.has(name)) return { ...tool, name };
    const stem = name.replace(/^\d|\W/g, '_').slice(0, STEM_LENGTH);
    return { ...tool, name: `${stem}_${hash('sha256', id).slice(0, 6)}` };
  });
}

export function repeated(names: readonly string[]): Set<string> {
  const seen = new Set<string>();
  return new Set(names.filter((name) => seen.size === seen.add(name).size));
}
