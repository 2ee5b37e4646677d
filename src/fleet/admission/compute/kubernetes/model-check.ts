// What OpenClaw needs in order to call its model from a Pod that holds nothing but the Agent's key.
import type { HarnessAuth } from '../../resources.ts';
import { type ModelPolicy, rowModel } from '../../rules/model-policy.ts';
import { resemblesSecretRef } from '../../rules/references.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';

const OPENAI_URL = 'https://api.openai.com/v1';
const COSTS = ['input', 'output', 'cacheRead', 'cacheWrite'];

export function* checkStartupReferences(root: Setting, { primary, provider = '' }: ModelPolicy): Faults {
  const providerSettings = root.at('models.providers').field(provider).fields();
  const entry = root.at('agents.defaults.models').field(primary?.text ?? '');
  for (const part of [...providerSettings.filter(({ key }) => key !== 'apiKey'), entry]) {
    for (const setting of part.walk()) {
      if (setting.text?.includes('${') || resemblesSecretRef(setting)) {
        const why = "The model check at startup gets no variable or secret but the Agent's key.";
        yield invalid(setting, 'startup_reference', `It must be a plain value. ${why}`);
      }
    }
  }
}

/** A dedicated OpenClaw has no catalog of its own, so the Configuration must describe each model in full. */
export function* checkCatalog(root: Setting, { selected }: ModelPolicy, { method }: HarnessAuth): Faults {
  const provider = root.at('models.providers.openai');
  const refuse = (setting: Setting, what: string) =>
    invalid(setting, 'model_catalog', `For dedicated OpenClaw it must ${what}.`);
  const names = new Set(selected.map(({ text }) => text));
  const rows = provider.select('models.[]').filter((row) => names.has(rowModel(provider, row)));
  if (rows.length !== names.size) {
    yield refuse(provider.at('models'), 'have one row for the primary model and for each fallback');
  }
  for (const row of rows) {
    const given = (name: string) => (!row.at(name).isSet && provider.at(name).isSet ? provider : row).at(name);
    const [api, baseUrl, cost] = [given('api'), given('baseUrl'), given('cost')];
    if (!api.text) yield refuse(api, 'be set, here or on the provider');
    if (method === 'credential_source') {
      if (!isProxiedUrl(baseUrl.text)) yield refuse(baseUrl, 'be an https URL on port 443 that ends in /v1');
    } else if (baseUrl.value !== OPENAI_URL) yield refuse(baseUrl, `be ${OPENAI_URL}`);
    for (const size of [given('contextWindow'), given('maxTokens')]) {
      if (!Number.isSafeInteger(size.value) || Number(size.value) < 1) yield refuse(size, 'be a whole number above 0');
    }
    for (const price of cost.isSet ? COSTS.map((name) => cost.at(name)) : []) {
      if (typeof price.value !== 'number' || price.value < 0) yield refuse(price, 'be a number of at least 0');
    }
    if (!cost.isSet) yield refuse(cost, `give ${COSTS.join(', ')}`);
  }
  for (const headers of [provider, ...rows].flatMap((owner) => owner.select('headers'))) {
    yield refuse(headers, 'be unset');
  }
}

function isProxiedUrl(text = ''): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, port, pathname, search, hash } = new URL(text);
  return protocol === 'https:' && !port && pathname.endsWith('/v1') && !search && !hash;
}
