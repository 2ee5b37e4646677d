import type { Usage } from '../../protocol.ts';
import { NO_PRICE } from '../schemas.ts';

export interface ModelConfig {
  readonly api_key: string;
  readonly base_url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly max_output_tokens: number;
  readonly context_window: number;
  readonly supports_tools: boolean;
  readonly input_price: number;
  readonly output_price: number;
}

export interface Facts {
  readonly context_window?: number;
  /** In USD. Absent when no price is known. */
  readonly costOf?: (usage: Usage) => number | undefined;
}

/** What the config says of a model, and for the rest what the catalogue that is bundled with Reins says. */
export async function factsOf(id: string, config: ModelConfig, maker: string | undefined): Promise<Facts> {
  const { input_price, output_price, base_url } = config;
  // The catalogue is large, and knows only hosted APIs.
  const published = maker || base_url.startsWith('https:') ? await lookUp(id, maker, base_url) : {};
  const given = ({ input_tokens, output_tokens }: Usage) =>
    (input_tokens * input_price + output_tokens * output_price) / 1e6;
  return {
    context_window: config.context_window || published.context_window,
    costOf: input_price === NO_PRICE ? published.costOf : given,
  };
}

async function lookUp(id: string, providerId: string | undefined, providerApiUrl: string): Promise<Facts> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider = findProvider(providerId ? { providerId } : { providerApiUrl });
  const priceOf = (usage: Usage) => provider && calcPrice({ ...usage }, id, { providerId: provider.id });
  const sample = priceOf({ input_tokens: 1, output_tokens: 1 });
  return {
    context_window: sample?.model.context_window,
    // An entry with no prices does not mean that the model is free.
    costOf: sample?.total_price ? (usage) => priceOf(usage)?.total_price : undefined,
  };
}
