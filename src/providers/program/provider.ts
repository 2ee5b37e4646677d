import { type Diagnostic, error } from '../../diagnostics/diagnostic.ts';
import type { Scene } from '../../engine/call.ts';
import type { ProviderSpec } from '../../engine/plan.ts';
import type { Effect, Invocation, Operation, Provider } from '../../engine/provider.ts';
import { OneShot, type OutputLimits } from '../../process/one-shot.ts';
import { Spare } from '../../process/spare.ts';
import { asFailure, deadlineExceeded } from '../failures.ts';
import { MOST_MESSAGE_BYTES } from '../protocol/messages.ts';
import { project } from '../protocol/projection.ts';
import { DESCRIBE_REPLY, ErrorReply, INVOKE_REPLY, readReply, VALIDATE_REPLY } from '../protocol/reply.ts';
import { eventOf, type SealedRequest, seal } from '../protocol/request.ts';
import { acceptEffects } from './effects.ts';
import { cancelled, failureOf } from './outcome.ts';

const MOST_STDERR_BYTES = 64 * 1024;

/** A program that speaks aw-provider/v1alpha1: one process for each request. */
export class ProgramProvider implements Provider {
  readonly #spec: ProviderSpec;
  readonly #scene: Scene;
  readonly #revision: string;
  readonly #limits: OutputLimits;
  readonly #spare = new Spare(() => this.#start());
  readonly #running = new Set<OneShot>();
  #state: 'cold' | 'warm' | 'closed' = 'cold';

  constructor(spec: ProviderSpec, scene: Scene, revision: string) {
    this.#spec = spec;
    this.#scene = scene;
    this.#revision = revision;
    this.#limits = { stdout: Math.min(spec.maxOutputBytes, MOST_MESSAGE_BYTES), stderr: MOST_STDERR_BYTES };
  }

  async describe(): Promise<readonly Operation[]> {
    const request = seal('describe');
    const { operations } = readReply(await this.#exchange(request), request, DESCRIBE_REPLY);
    return operations.map(({ event_adapters, ...operation }) => ({ ...operation, eventAdapters: event_adapters }));
  }

  async checkConfig(): Promise<readonly Diagnostic[]> {
    try {
      const request = seal('validate_config', { config: this.#spec.config });
      readReply(await this.#exchange(request), request, VALIDATE_REPLY);
      return [];
    } catch (thrown) {
      if (!(thrown instanceof ErrorReply)) throw asFailure(thrown);
      const message = `The provider refused this config, with the error code ${thrown.errorCode}.`;
      return [error('config_refused', message, { path: [] })];
    }
  }

  async invoke(invocation: Invocation): Promise<readonly Effect[]> {
    const started = performance.now();
    const { operation, call, allowedEffects } = invocation;
    const limitMs = Math.min(invocation.budgetMs, this.#spec.timeoutMs);
    try {
      const replaces = call.event === 'tool.after' && allowedEffects.includes('replace_result');
      const projected = replaces ? project(call.tool) : undefined;
      const request = seal('invoke', {
        operation,
        config: this.#spec.config,
        config_revision: this.#revision,
        budget_ms: limitMs,
        allowed_effects: allowedEffects,
        event: eventOf(call, this.#scene, projected?.projection),
      });
      const stdout = await this.#exchange(request, limitMs, performance.now() - started);
      const effects = acceptEffects(readReply(stdout, request, INVOKE_REPLY).effects, invocation, projected);
      if (performance.now() - started > limitMs) throw deadlineExceeded(limitMs);
      return effects;
    } catch (thrown) {
      throw asFailure(thrown);
    }
  }

  warm(): void {
    if (this.#state === 'closed') return;
    this.#state = 'warm';
    this.#spare.refill();
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    await Promise.all([this.#spare.drop(), ...[...this.#running].map((running) => running.kill())]);
  }

  #start(): OneShot {
    return new OneShot({ argv: this.#spec.argv, cwd: this.#scene.directory, env: this.#scene.env }, this.#limits);
  }

  async #exchange(request: SealedRequest, limitMs = this.#spec.timeoutMs, spentMs = 0): Promise<Buffer> {
    if (this.#state === 'closed') throw cancelled();
    const program = this.#spare.take() ?? this.#start();
    this.#running.add(program);
    const outcome = await program.exchange(request.text, Math.max(1, limitMs - spentMs));
    void program.kill().then(() => this.#running.delete(program));
    if (this.#state === 'warm') this.#spare.refill();
    if (outcome.kind === 'done') return outcome.stdout;
    const invoked = request.digest !== undefined;
    throw failureOf(outcome, { scene: this.#scene, invoked, limitMs, limits: this.#limits });
  }
}
