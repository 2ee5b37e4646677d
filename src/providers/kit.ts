// The package export `reins/provider`: what it takes to write an aw-provider/v1alpha1 program.
import { json } from 'node:stream/consumers';
import { asObject, type JsonObject } from '../engine/json.ts';
import type { EffectName, EventName } from '../engine/vocabulary.ts';
import { API_VERSION, type InvokeRequest, type ProviderEffect, type ProviderRequest } from './protocol/messages.ts';

export { asObject, asText, type Json, type JsonObject } from '../engine/json.ts';
export type { EffectName, EventName } from '../engine/vocabulary.ts';
export type {
  InvokeRequest,
  ProviderEffect,
  ProviderEvent,
  ProviderTool,
  ResultProjection,
} from './protocol/messages.ts';

/** Throw it to answer with `status: error`. */
export class ProviderError extends Error {
  readonly code: string;

  /** `code` goes into the audit: 1 to 128 letters, digits, `_`, `.` or `-`. */
  constructor(code: string) {
    super(code);
    this.name = 'ProviderError';
    this.code = code;
  }
}

export interface OperationDefinition<Config> {
  readonly events: readonly EventName[];
  /** All that `run` may ask for. A step can allow fewer: see the request's `allowed_effects`. */
  readonly effects: readonly EffectName[];
  /** No effects means no objection. */
  run(request: InvokeRequest<Config>): readonly ProviderEffect[] | Promise<readonly ProviderEffect[]>;
}

export interface ProviderDefinition<Config> {
  /** Checks the policy's `config`, at admission and before each `run`. To refuse it, throw. */
  parseConfig(config: JsonObject): Config;
  /** By the name that a step gives as its `operation`. */
  readonly operations: Readonly<Record<string, OperationDefinition<Config>>>;
}

/**
 * Answers the one request on stdin. Stdout carries the reply, so log with `console.error`.
 * It rejects if the input is not a request, or if `run` throws anything but a ProviderError.
 */
export async function serve<Config>(definition: ProviderDefinition<Config>): Promise<void> {
  const request = await readRequest();
  const envelope = { api_version: API_VERSION, request_id: request.request_id };
  const reply = await answer(definition, request).then(
    (fields) => ({ ...envelope, status: 'ok', ...fields }),
    (thrown) => {
      if (thrown instanceof ProviderError) return { ...envelope, status: 'error', error_code: thrown.code };
      throw thrown;
    },
  );
  await new Promise((written) => process.stdout.write(`${JSON.stringify(reply)}\n`, written));
}

async function readRequest(): Promise<ProviderRequest> {
  // A parser's own message would quote the input.
  const request: unknown = await json(process.stdin).catch(() => undefined);
  const { api_version, request_id } = asObject(request);
  if (api_version === API_VERSION && typeof request_id === 'string') return request as ProviderRequest;
  throw new ProviderError('invalid_request');
}

async function answer<Config>(definition: ProviderDefinition<Config>, request: ProviderRequest): Promise<object> {
  const operations = new Map(Object.entries(definition.operations));
  switch (request.method) {
    case 'describe':
      return { operations: [...operations].map(([name, { events, effects }]) => ({ name, events, effects })) };
    case 'validate_config':
      configOf(definition, request.config);
      return {};
    case 'invoke': {
      const operation = operations.get(request.operation);
      if (!operation) throw new ProviderError('unknown_operation');
      if (!operation.events.includes(request.event?.name)) throw new ProviderError('unsupported_event');
      const effects = await operation.run({ ...request, config: configOf(definition, request.config) });
      return { input_digest: request.input_digest, effects };
    }
    default:
      throw new ProviderError('unknown_method');
  }
}

function configOf<Config>(definition: ProviderDefinition<Config>, config: JsonObject): Config {
  try {
    return definition.parseConfig(config);
  } catch (thrown) {
    throw thrown instanceof ProviderError ? thrown : new ProviderError('invalid_config');
  }
}
