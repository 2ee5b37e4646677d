import { CHANGEABLE, POINTS } from '../config/agent/hooks.ts';
import type { AgentFile, Hook, HookMode, HookPoint } from '../config/agent/model.ts';
import { type Diagnostic, error, type Range } from '../diagnostics/diagnostic.ts';
import type { HookReply, Message, Section } from './protocol.ts';
import type { LoadedProvider } from './providers/loaded.ts';
import type { Session } from './session/session.ts';
import { messageOf, tokensIn } from './text.ts';

type Loaded = ReadonlyMap<string, LoadedProvider>;

const CONTRIBUTIONS = { context: 'contribute', memory: 'recall' } as const;

export function* hookFaults(hooks: readonly Hook[], loaded: Loaded): Iterable<Diagnostic> {
  for (const [at, { point, provider, mode, range }] of hooks.entries()) {
    const fault = (code: string, message: string) => error(code, message, { path: ['hook', point], range });
    const served = loaded.get(provider)?.description.hook_points ?? [];
    if (!served.includes(point)) {
      yield fault(
        'hook_unsupported',
        `The provider has no hook at this point. It has: ${served.join(', ') || 'none'}.`,
      );
    } else if (mode !== 'observe' && !POINTS[mode].includes(point)) {
      yield fault(`${mode}_point`, `A hook can ${mode} only at ${POINTS[mode].join(' and ')}.`);
    } else if (hooks.slice(0, at).some((other) => other.point === point && other.provider === provider)) {
      yield fault('duplicate_hook', 'This provider already has a hook at this point.');
    }
  }
}

interface Link {
  readonly point: HookPoint;
  readonly provider: LoadedProvider;
  /** A context or memory provider has its place in `context-assemble` with no `hook` block. */
  readonly mode: HookMode | 'contribute' | 'recall';
  readonly timeoutMs: number;
  readonly range?: Range;
}

interface Payload {
  readonly prompt?: string;
  readonly messages?: readonly Message[];
  readonly sections?: readonly Section[];
  readonly [field: string]: unknown;
}

export interface Dispatched<Given> {
  readonly payload: Given;
  readonly veto?: { readonly by: string; readonly reason: string };
}

/** The chain at each point, in the order of the text. */
export class Hooks {
  readonly #links: readonly Link[];

  constructor({ hooks, settings, providers }: AgentFile, loaded: Loaded) {
    const implied = [...loaded.values()].flatMap((provider): Link[] => {
      if (provider.category !== 'context' && provider.category !== 'memory') return [];
      const [mode, range] = [CONTRIBUTIONS[provider.category], providers.get(provider.name)?.blockRange];
      return [{ point: 'context-assemble', provider, mode, range, timeoutMs: settings.defaultHookTimeoutMs }];
    });
    const explicit = hooks.flatMap((hook): Link[] => {
      const provider = loaded.get(hook.provider);
      return provider ? [{ ...hook, provider }] : [];
    });
    const lineOf = ({ range }: Link) => range?.start.line ?? Number.MAX_SAFE_INTEGER;
    this.#links = [...implied, ...explicit].sort((one, other) => lineOf(one) - lineOf(other));
  }

  has(point: HookPoint): boolean {
    return this.#links.some((link) => link.point === point);
  }

  /**
   * A hook that fails is passed over if it observes, and denies if it can veto. If it transforms, this throws: what it
   * would have changed must not go on as it was. It also throws once the signal is aborted.
   */
  async dispatch<Given extends Payload>(
    point: HookPoint,
    given: Given,
    session: Session,
    signal?: AbortSignal,
  ): Promise<Dispatched<Given>> {
    let payload = given;
    for (const link of this.#links.filter((each) => each.point === point)) {
      const { provider, mode } = link;
      try {
        const { decision, reason = 'It gave no reason.', ...changed } = await ask(link, payload, session, signal);
        if (decision === 'deny') return { payload, veto: { by: provider.name, reason } };
        payload = { ...payload, ...changed };
      } catch (failure) {
        signal?.throwIfAborted();
        const message = `The ${point} hook of "${provider.name}" failed. ${messageOf(failure)}`;
        session.record({ kind: 'hook_error', point, provider: provider.name, mode, message });
        if (mode === 'transform') throw new Error(message);
        session.kernel.services.log('warn', message);
        if (mode === 'veto') return { payload, veto: { by: provider.name, reason: message } };
      }
    }
    return { payload };
  }
}

/** Only as much of the reply as the link's mode lets it say. */
async function ask(link: Link, payload: Payload, session: Session, signal?: AbortSignal): Promise<HookReply> {
  const { point, provider, mode, timeoutMs } = link;
  const options = { signal, timeoutMs };
  if (mode === 'contribute' || mode === 'recall') {
    const request = { session_id: session.id, prompt: payload.prompt ?? '', token_budget: provider.tokenBudget };
    const { sections } = await provider.call(mode, request, options);
    return { sections: [...(payload.sections ?? []), ...withinBudget(sections, provider, session)] };
  }

  const reply = await provider.call('hook', { point, mode, payload: { session_id: session.id, ...payload } }, options);
  if (mode === 'observe') return {};
  const needed = mode === 'veto' ? 'decision' : (CHANGEABLE[point] ?? 'messages');
  if (reply[needed] === undefined) throw new Error(`Its reply has no ${needed}.`);
  return mode === 'veto' ? { decision: reply.decision, reason: reply.reason } : { [needed]: reply[needed] };
}

function withinBudget(sections: readonly Section[], provider: LoadedProvider, session: Session): Section[] {
  let left = provider.tokenBudget;
  return sections.filter(({ label, text }) => {
    const fits = tokensIn(text) <= left;
    if (fits) left -= tokensIn(text);
    else session.warnOnce(`The section "${label}" of "${provider.name}" is over its token_budget, and is left out.`);
    return fits;
  });
}
