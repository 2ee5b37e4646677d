import type { JsonObject } from '../engine/json.ts';
import { PROVIDERS } from './admission/compute/kubernetes/one-provider.ts';
import { readModelPolicy } from './admission/rules/model-policy.ts';
import { Setting } from './admission/setting.ts';

/** The variable from which a Harness reads its key. Any other provider's `apiKey` must name the last. */
export function modelKeyVariable(values: JsonObject): string {
  return PROVIDERS.get(readModelPolicy(new Setting(values)).provider)?.variable ?? 'OCE_MODEL_API_KEY';
}
