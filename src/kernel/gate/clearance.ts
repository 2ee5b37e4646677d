// Whether a call may run. Each check sees the very input that will run: one that changes starts again.
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../../engine/json.ts';
import type { Work } from '../session/session.ts';
import { messageOf } from '../text.ts';
import { inputFault } from './input.ts';
import { Item } from './item.ts';
import { rule } from './policy.ts';

export interface Denial {
  /** `aw`, `input`, `person`, `nobody`, `policy:NAME` or `hook:PROVIDER`. */
  readonly by: string;
  /** For the model. */
  readonly reason: string;
}

export interface Cleared {
  readonly item: Item;
  readonly by: string;
}

/** What agent.hcl says of one call: its `pre-tool-call` hooks, then its policies. */
export async function screen({ session, signal }: Work, item: Item): Promise<Denial | undefined> {
  const { hooks, agent } = session.kernel;
  const payload = { call: { ...item.call, input: item.input }, plan_item: item.planned() };
  const { veto } = await hooks.dispatch('pre-tool-call', payload, session, signal);
  if (veto) return vetoed(veto);

  const { action, policy } = rule(agent.policies, payload.plan_item);
  if (action !== 'deny') return undefined;
  if (policy?.action === 'ask') {
    session.warnOnce(`The policy "${policy.name}" asks about a call that changes nothing, so the call is denied.`);
  }
  return { by: `policy:${policy?.name}`, reason: `Denied by the policy "${policy?.name}" in agent.hcl.` };
}

/** What the `plan-ready` hooks say of all the calls of a turn that would change something. */
export async function screenPlan(work: Work, items: readonly Item[]): Promise<Denial | undefined> {
  const { session, signal } = work;
  const changes = items.filter(({ tool }) => tool.spec.kind === 'resource');
  if (changes.length === 0 || !session.kernel.hooks.has('plan-ready')) return undefined;
  const plan = { items: await Promise.all(changes.map((item) => item.previewed(work))) };
  const { veto } = await session.kernel.hooks.dispatch('plan-ready', { plan }, session, signal);
  return veto && vetoed(veto);
}

const vetoed = ({ by, reason }: { by: string; reason: string }): Denial => ({
  by: `hook:${by}`,
  reason: `Denied by the hook of "${by}". ${reason}`,
});

/**
 * The last word on a call that has been screened: the AW policy, then the person. It comes just before the call runs,
 * so that both judge the files as the calls before it left them.
 */
export async function clear(work: Work, screened: Item): Promise<Cleared | Denial> {
  const { session, signal } = work;
  const { govern, agent, frontend, services } = session.kernel;
  let approved: Item | undefined;
  for (let item = screened; ; ) {
    signal.throwIfAborted();
    const outcome = await govern('tool.before', session.id, item.payload);
    if (outcome.verdict === 'rewritten') {
      const rewritten = await changed(work, item, outcome.input);
      if (!(rewritten instanceof Item)) return rewritten;
      item = rewritten;
    } else if (outcome.verdict !== 'allowed') {
      return { by: 'aw', reason: 'reason' in outcome ? outcome.reason : 'Blocked by Reins.' };
    }

    const { action, policy } = rule(agent.policies, item.planned());
    if (action === 'allow') return { item, by: policy ? `policy:${policy.name}` : 'default' };
    if (item === approved || frontend?.hasGranted(item.planned())) return { item, by: 'person' };
    await govern('permission.request', session.id, item.payload);
    if (!frontend) {
      services.log('warn', `${item.tool.name} needs approval, and no one is there. A policy block can allow it.`);
      return { by: 'nobody', reason: 'Denied: this call needs approval, and no one is there to give it.' };
    }

    const { decision, corrected_input, reason } = await frontend
      .approve(await item.previewed(work), signal)
      .catch((failure) => {
        signal.throwIfAborted();
        return {
          decision: 'deny',
          corrected_input: undefined,
          reason: `They could not be asked. ${messageOf(failure)}`,
        };
      });
    if (decision !== 'allow')
      return { by: 'person', reason: `Denied: the user did not approve. ${reason ?? ''}`.trim() };
    const corrected = await changed(work, item, corrected_input ?? item.input);
    if (corrected === item) return { item, by: 'person' };
    if (!(corrected instanceof Item)) return corrected;
    item = approved = corrected;
  }
}

/** The item with another input, once that has been screened too. */
async function changed(work: Work, item: Item, input: JsonObject): Promise<Item | Denial> {
  if (isDeepStrictEqual(input, item.input)) return item;
  const fault = inputFault(item.tool.spec, input);
  if (fault) return { by: 'input', reason: `The call was changed before it ran, and was then refused. ${fault}` };
  const next = new Item(item.call, item.tool, input);
  return (await screen(work, next)) ?? (await screenPlan(work, [next])) ?? next;
}
