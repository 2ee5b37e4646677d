import type { JsonObject } from '../../../engine/json.ts';
import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { missingBinding } from './bindings.ts';
import { holdsUnsubstituted, variablesNeeded } from './references.ts';

const NOT_CHANNELS = ['defaults', 'modelByChannel'];
const CREDENTIALS = ['appToken', 'botToken', 'signingSecret', 'userToken', 'relay.authToken', 'appPassword', 'token'];

export const channels = (root: Setting) => root.select('channels.*').filter(({ key }) => !NOT_CHANNELS.includes(key));

export const enabledChannels = (root: Setting) => channels(root).filter((each) => each.at('enabled').value !== false);

/** The secret inputs of a channel and of its accounts. */
export function channelCredentials(channel: Setting): Setting[] {
  return [channel, ...channel.select('accounts.*')].flatMap((owner) => owner.select(...CREDENTIALS));
}

/** For a Compute on which nothing but a Secret binding sets a variable for a channel. */
export function* checkChannelBindings(root: Setting, bindings: JsonObject): Faults {
  for (const channel of enabledChannels(root)) {
    const credentials = new Set(channelCredentials(channel).map(({ path }) => path.join('\n')));
    for (const setting of channel.walk()) {
      const isCredential = credentials.has(setting.path.join('\n'));
      for (const name of variablesNeeded(setting, isCredential)) {
        if (!Object.hasOwn(bindings, name)) yield missingBinding(setting, name);
      }
      if (isCredential && holdsUnsubstituted(setting)) {
        // Anything longer or more varied may be the credential itself.
        const text = /^\$\{[a-z_]{1,16}\}$/.exec(setting.text ?? '')?.[0] ?? 'this "${"';
        yield invalid(setting, 'not_substituted', `OpenClaw does not substitute ${text}. Use \${NAME}, in upper case.`);
      }
    }
  }
}
