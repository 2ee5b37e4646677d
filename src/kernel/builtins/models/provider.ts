// A model provider over one of the AI SDK's clients.
import type { LanguageModelV3, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Configure } from '../../protocol.ts';
import { fetchByProxy } from '../../proxy.ts';
import { NO_PRICE } from '../schemas.ts';
import { faultOf } from './faults.ts';
import { functionOf } from './functions.ts';
import { type Facts, factsOf, type ModelConfig } from './prices.ts';
import { promptOf } from './prompt.ts';
import { readReply } from './reply.ts';
import { SILENCE_MS } from './transport.ts';

interface ClientSettings {
  readonly baseURL: string;
  readonly apiKey: string;
  readonly headers: Record<string, string>;
  readonly fetch?: typeof fetch;
}

interface Api {
  /** The maker's id in the price catalogue. Without one, the maker is found by the address. */
  readonly catalogue?: string;
  /** Every setting is given, so the client reads none from the kernel's environment. */
  connect(settings: ClientSettings): { languageModel(id: string): LanguageModelV3 };
  /** For an API that would otherwise make each of a tool's arguments required. */
  readonly strict?: false;
  readonly options?: SharedV3ProviderOptions;
  readonly lastMessageOptions?: SharedV3ProviderOptions;
}

export function modelProvider(api: Api): Configure<ModelConfig> {
  return async ({ config, env }) => {
    checkConfig(config);
    const { base_url: baseURL, api_key: apiKey, headers } = config;
    const maker = api.connect({ baseURL, apiKey, headers: { ...headers }, fetch: await fetchByProxy(env, SILENCE_MS) });
    // Node loads web streams on first use, and now the kernel is waiting for the daemon anyway.
    void new TransformStream();
    const models = new Map<string, Promise<{ client: LanguageModelV3 } & Facts>>();
    /** Making one builds the schemas of its replies, so each is made once, while the kernel waits for the daemon. */
    function modelNamed(id: string) {
      const model =
        models.get(id) ??
        factsOf(id, config, api.catalogue).then((facts) => ({ ...facts, client: maker.languageModel(id) }));
      models.set(id, model);
      return model;
    }
    return {
      async model({ id }) {
        const { context_window, costOf } = await modelNamed(id);
        return { supports_tools: config.supports_tools, priced: costOf !== undefined, context_window };
      },
      async complete(request, { signal, progress }) {
        const tools = request.tools.map((tool) => functionOf(tool, api.strict));
        try {
          const { client, costOf } = await modelNamed(request.model);
          const { stream } = await client.doStream({
            prompt: promptOf(request, api.lastMessageOptions),
            tools: tools.length > 0 ? tools : undefined,
            maxOutputTokens: config.max_output_tokens || undefined,
            providerOptions: api.options,
            abortSignal: signal,
          });
          const reply = await readReply(stream, progress);
          if ('error' in reply || !reply.usage) return reply;
          return { ...reply, cost_usd: costOf?.(reply.usage) };
        } catch (failure) {
          return { error: faultOf(failure) };
        }
      },
    };
  };
}

function checkConfig(config: ModelConfig): void {
  if (!/^https?:\/\//.test(config.base_url) || !URL.canParse(config.base_url)) {
    throw new Error('base_url must be an http or https URL.');
  }
  const prices = [config.input_price, config.output_price];
  if (prices.some((price) => price < 0) && prices.some((price) => price !== NO_PRICE)) {
    throw new Error('input_price and output_price must be given together, and neither may be negative.');
  }
  if (![config.max_output_tokens, config.context_window].every((size) => Number.isInteger(size) && size >= 0)) {
    throw new Error('max_output_tokens and context_window must be whole numbers, and not negative.');
  }
}
