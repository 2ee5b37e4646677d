import { isObject } from '../../../engine/json.ts';
import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { hasValidName, headerMaps, quotedName } from './headers.ts';
import { holdsSubstitution } from './references.ts';

const APIS: readonly unknown[] = [
  'openai-completions',
  'openai-responses',
  'openai-chatgpt-responses',
  'anthropic-messages',
  'google-generative-ai',
  'google-interactions',
  'google-vertex',
  'github-copilot',
  'bedrock-converse-stream',
  'ollama',
  'pi-messages',
  'azure-openai-responses',
];

/** Each provider, followed by the rows of its `models`. Both can carry an endpoint and headers. */
export function providersAndRows(root: Setting): Setting[] {
  return root.select('models.providers.*').flatMap((provider) => [provider, ...provider.select('models.[]')]);
}

export function* checkMappings(settings: readonly Setting[]): Faults {
  for (const setting of settings) {
    if (!isObject(setting.value)) yield invalid(setting, 'wrong_type', 'It must be a mapping.');
  }
}

export function* checkProviderSettings(root: Setting): Faults {
  yield* checkMappings(root.select('models', 'models.providers'));
  for (const owner of providersAndRows(root)) {
    const isProvider = typeof owner.path.at(-1) === 'string';
    const isKnown = (setting: Setting) => setting.isSet && !setting.waits && !holdsSubstitution(setting);
    const [baseUrl, api] = [owner.at('baseUrl'), owner.at('api')];
    if (isKnown(baseUrl) && !isWebUrl(baseUrl.text) && !(isProvider && baseUrl.text?.trim() === '')) {
      yield invalid(baseUrl, 'base_url', 'It must be an absolute http or https URL.');
    }
    if (isKnown(api) && !APIS.includes(api.value)) {
      const examples = 'openai-responses, openai-completions, anthropic-messages, google-generative-ai or ollama';
      yield invalid(api, 'model_api', `It must be an API that OpenClaw speaks, such as ${examples}.`);
    }
    yield* checkReadable(owner);
  }
}

/** A shape or a name that would hide a header from the rules that look for credentials. */
export function* checkReadable(owner: Setting): Faults {
  yield* checkMappings([owner, ...owner.select('request'), ...headerMaps(owner)]);
  const rows = owner.at('models');
  if (rows.isSet && !Array.isArray(rows.value)) yield invalid(rows, 'wrong_type', 'It must be a list of models.');
  for (const headers of headerMaps(owner)) {
    for (const header of headers.fields().filter((field) => !hasValidName(field))) {
      const accepted = "letters, digits and !#$%&'*+-.^_`|~";
      yield invalid(headers, 'header_name', `The name that starts ${quotedName(header)} may hold only ${accepted}.`);
    }
  }
}

function isWebUrl(text = ''): boolean {
  return /^\s*https?:\/\//i.test(text) && URL.canParse(text);
}
