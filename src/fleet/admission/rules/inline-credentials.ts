import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { channelCredentials, channels } from './channels.ts';
import { headerMaps, isCredentialHeader } from './headers.ts';
import { providersAndRows } from './providers.ts';
import { isReference, shorthandVariable, wholeVariable } from './references.ts';

const TLS_FILES = ['request.tls', 'request.proxy.tls'].flatMap((tls) => [
  `${tls}.cert`,
  `${tls}.key`,
  `${tls}.passphrase`,
]);
const USER_INFO = /^([^/?#]*\/\/)?[^/?#]*@/;

/** A Configuration is stored and read back in the clear, so it may point to a credential but never hold one. */
export function* checkNoInlineCredentials(root: Setting): Faults {
  for (const owner of providersAndRows(root)) {
    const headers = headerMaps(owner).flatMap((map) => map.fields().filter(isCredentialHeader));
    yield* checkReferences([
      ...owner.select('apiKey'),
      ...headers.filter((header) => !isBearerReference(header)),
      ...owner.select('request.auth.token', 'request.auth.value', ...TLS_FILES),
    ]);
    for (const url of owner.select('baseUrl', 'request.proxy.url')) {
      if (USER_INFO.test(url.text ?? '')) {
        yield invalid(url, 'inline_credential', 'It must be a URL with no user name or password.');
      }
    }
  }
  const credentials = channels(root).flatMap(channelCredentials);
  yield* checkReferences(credentials.filter((setting) => !shorthandVariable(setting)));
}

function isBearerReference({ key, text = '' }: Setting): boolean {
  return /authorization|authentication/i.test(key) && Boolean(wholeVariable(/^Bearer (.*)$/i.exec(text)?.[1]));
}

function* checkReferences(settings: readonly Setting[]): Faults {
  for (const setting of settings.filter((each) => !isReference(each) && !each.waits)) {
    const accepted = 'one whole ${NAME} or a SecretRef {source, provider, id}';
    yield invalid(setting, 'inline_credential', `It must be ${accepted}, never the credential itself.`);
  }
}
