// One completion: which model gives it, how often that is tried, and what it costs.
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, LONGEST_WAIT_MS } from '../backoff.ts';
import type { Model } from '../personas.ts';
import type { Completion, CompletionRequest, ModelFault } from '../protocol.ts';
import { messageOf, tokensIn } from '../text.ts';
import type { Session, Work } from './session.ts';

export type Request = Omit<CompletionRequest, 'model'>;

/** Makes the request ready for one model, as the `pre-model-call` hooks do. */
export type Prepare = (request: Request, model: Model) => Promise<Request>;

/** The rest of a window is for the reply, and for the error in the estimate. */
const USABLE_SHARE = 0.8;
const PASSING: readonly ModelFault['kind'][] = ['rate_limited', 'overloaded'];

export class ModelFailure extends Error {
  readonly kind: ModelFault['kind'];

  constructor({ kind, message }: ModelFault) {
    super(`The model gave no answer (${kind}). ${message}`);
    this.kind = kind;
  }
}

/** The models that could take this request if it were small enough, in the profile's order. */
function capableModels(session: Session, needsTools: boolean): Model[] {
  const isBounded = Number.isFinite(session.remainingUsd);
  const able = session.models.filter(({ info }) => info.supports_tools || !needsTools);
  if (able.length === 0) throw new Error('None of the models of this profile can call tools.');
  const priced = able.filter(({ info }) => info.priced || !isBounded);
  if (priced.length === 0) throw new Error('No model of this profile has a known price, and a cost bound applies.');
  return priced;
}

/** From the first model that covers the request and answers. Throws a ModelFailure if none does. */
export async function complete(work: Work, request: Request, prepare: Prepare, streams = true) {
  const { session } = work;
  let size: number | undefined;
  let fault: ModelFault = { kind: 'context_length_exceeded', message: 'The request is too long for every model.' };
  for (const model of capableModels(session, request.tools.length > 0)) {
    const { context_window } = model.info;
    if (context_window) {
      size ??= tokensIn(JSON.stringify(request));
      if (size > context_window * USABLE_SHARE) continue;
    }
    const reply = await withRetries(work, model, await prepare(request, model), streams);
    if (!('error' in reply)) return { model, completion: reply };
    fault = reply.error;
    if (!PASSING.includes(fault.kind) && fault.kind !== 'context_length_exceeded') break;
  }
  throw new ModelFailure({ ...fault, message: session.kernel.services.secrets.hideAll(fault.message) });
}

async function withRetries(work: Work, model: Model, request: Request, streams: boolean) {
  const { agent, services } = work.session.kernel;
  const { retry } = agent.settings;
  for (let retries = 0; ; retries++) {
    const reply = await attempt(work, model, request, streams);
    if (!('error' in reply) || !PASSING.includes(reply.error.kind)) return reply;
    const { kind, message, retry_after_seconds: asked } = reply.error;
    const waitMs = Math.round(asked === undefined ? backoffMs(retry, retries) : asked * 1000);
    const givesUp = retries >= retry.maxRetries || waitMs > LONGEST_WAIT_MS;
    const next = givesUp ? 'Giving up on it.' : `Trying again in ${waitMs} ms.`;
    services.log('warn', `${model.provider.name}, ${model.id}: ${kind} (${message}). ${next}`);
    if (givesUp) return reply;
    await sleep(waitMs, undefined, { signal: work.signal });
  }
}

async function attempt({ session, signal, span }: Work, model: Model, request: Request, streams: boolean) {
  const { govern, services } = session.kernel;
  const { provider, id } = model;
  await govern('model.before_request', session.id, { provider: provider.name, model: id });

  const attributes = { 'gen_ai.provider.name': provider.name, 'gen_ai.request.model': id };
  const chat = span.child(`chat ${id}`, { ...attributes, 'gen_ai.operation.name': 'chat' });
  const startedAt = performance.now();
  const progress = streams ? (text: string) => session.publish('delta', { text }) : undefined;
  const reply: Completion | { error: ModelFault } = await provider
    .call('complete', { ...request, model: id }, { signal, progress })
    .catch((failure) => ({ error: { kind: 'unknown', message: messageOf(failure) } }));
  services.telemetry.measure(
    'gen_ai.client.operation.duration',
    (performance.now() - startedAt) / 1000,
    's',
    attributes,
  );
  if ('error' in reply) {
    chat.end({}, signal.aborted ? 'cancelled' : reply.error.kind);
    signal.throwIfAborted();
    return reply;
  }

  const { usage, cost_usd } = reply;
  chat.end({ 'gen_ai.usage.input_tokens': usage?.input_tokens, 'gen_ai.usage.output_tokens': usage?.output_tokens });
  for (const type of usage ? (['input', 'output'] as const) : []) {
    const tokens = usage?.[`${type}_tokens`] ?? 0;
    services.telemetry.measure('gen_ai.client.token.usage', tokens, '{token}', {
      ...attributes,
      'gen_ai.token.type': type,
    });
  }
  if (cost_usd) services.telemetry.count('reins.agent.cost_usd', cost_usd, attributes);
  services.log('debug', `${provider.name}, ${id}: ${usage?.input_tokens} tokens in, ${usage?.output_tokens} out.`);
  session.spend({ kind: 'usage', provider: provider.name, model: id, usage, cost_usd });
  if (cost_usd === undefined && Number.isFinite(session.remainingUsd)) {
    throw new Error('The model did not say what its answer cost, so max_cost_usd cannot be kept.');
  }
  return reply;
}
