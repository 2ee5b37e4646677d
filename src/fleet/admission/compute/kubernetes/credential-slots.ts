// On Kubernetes a model credential comes from the Agent's harnessAuth alone, so every other way in is closed.
import { isObject } from '../../../../engine/json.ts';
import { enabledChannels } from '../../rules/channels.ts';
import { headerMaps, isCredentialHeader, quotedName } from '../../rules/headers.ts';
import { checkReadable, providersAndRows } from '../../rules/providers.ts';
import type { Setting } from '../../setting.ts';
import { type Faults, invalid } from '../../verdict.ts';

const CHANNELS = ['slack', 'msteams'];
const MODEL_VARIABLE = /^(OPENAI_|ANTHROPIC_|CODEX_(ACCESS_TOKEN|CHATGPT_WORKSPACE_ID|LOGIN_MODE)$)/i;
const WHY = "Model credentials come only from the Agent's harnessAuth.";

export function* checkCredentialSlots(root: Setting): Faults {
  for (const channel of enabledChannels(root)) {
    if (!CHANNELS.includes(channel.key) && !channel.isWaiting(channel.key) && !channel.at('enabled').waits) {
      yield invalid(channel, 'channel_provider', `Only ${CHANNELS.join(' and ')} may be enabled on Kubernetes.`);
    }
  }
  for (const auth of root.select('auth')) {
    if (!isObject(auth.value) || auth.fields().length) yield invalid(auth, 'auth_profiles', `It must be empty. ${WHY}`);
  }
  for (const variable of root.select('env.*', 'env.vars.*')) {
    if (MODEL_VARIABLE.test(variable.key)) {
      yield invalid(variable, 'model_variable', `This name is kept for the model's sign-in. ${WHY}`);
    }
  }
  for (const owner of providersAndRows(root)) {
    yield* checkReadable(owner);
    for (const headers of headerMaps(owner)) {
      for (const header of headers.fields().filter(isCredentialHeader)) {
        yield invalid(headers, 'credential_header', `Remove the credential header ${quotedName(header)}. ${WHY}`);
      }
    }
    for (const auth of owner.select('request.auth')) {
      const mode = auth.at('mode');
      if (auth.fields().length !== 1 || (mode.value !== 'provider-default' && !mode.waits)) {
        yield invalid(auth, 'request_auth', `It must be unset or exactly {mode: "provider-default"}. ${WHY}`);
      }
    }
  }
}
