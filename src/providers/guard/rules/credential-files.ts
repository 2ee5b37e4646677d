// Which files hold credentials, told by their names alone.
import { baseName, emptiedFolder, matchesName, matchesPath, parentOf } from '../facts/paths.ts';
import { DEEP, hasGlob } from '../facts/text.ts';

/** `store` is a tool's own file in a home folder; `key` is a key file that may lie anywhere. */
export type CredentialKind = 'dotenv' | 'store' | 'key';

const STORES = `.aws/credentials .netrc _netrc .git-credentials .config/git/credentials .pypirc .pgpass .my.cnf
  .mylogin.cnf .docker/config.json .kube/config .config/gh/hosts.yml .config/hub .config/glab-cli/config.yml
  .config/gcloud/credentials.db .config/gcloud/access_tokens.db .config/gcloud/application_default_credentials.json
  .azure/accesstokens.json .azure/msal_token_cache.json .vault-token .cargo/credentials .cargo/credentials.toml
  .gem/credentials .terraform.d/credentials.tfrc.json .terraformrc .s3cfg .boto .config/rclone/rclone.conf
  .gnupg/secring.gpg .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json
  .local/share/opencode/auth.json .cache/huggingface/token .config/sops/age/keys.txt .composer/auth.json
  .config/stripe/config.toml .config/doctl/config.yaml .azure/credentials .m2/settings-security.xml
  .config/containers/auth.json .config/github-copilot/apps.json .config/github-copilot/hosts.json .huggingface/token
  .kaggle/kaggle.json .pulumi/credentials.json .databrickscfg .fly/config.yml .wrangler/config/default.toml
  .ssh/id_rsa .ssh/id_ed25519 .ssh/id_ecdsa`.split(/\s+/);
const STORE_NAMES = new Set(STORES.map(baseName));
/** In a project these are settings; only the home folder's hold tokens. */
const HOME_ONLY =
  /^\/(?:home\/[^/]+|users\/[^/]+|root)\/\.(?:npmrc|yarnrc\.yml|gradle\/gradle\.properties|kube\/[^/]+\.ya?ml)$/;
const BACKUP = /\.(?:bak|backup|old|orig)$|~$/;
const IN_SECRET_FOLDER =
  /\/(?:\.aws\/(?:sso|cli)\/cache|\.gnupg\/private-keys-v1\.d|\.config\/gcloud\/legacy_credentials|library\/keychains|\.password-store)(?:\/|$)|^(?:\/var)?\/run\/secrets\/(?!.*(?:namespace|\.crt)$)|^\/etc\/ssl\/private(?:\/|$)/;
const SYSTEM_STORE =
  /^(?:\/private)?\/etc\/(?:g?shadow-?|master\.passwd|ssh\/ssh_host_\w+_key|kubernetes\/admin\.conf|rancher\/k3s\/k3s\.yaml)$/;
const FOLDER_OF_STORES = /\/\.(?:ssh|aws|gnupg|kube|docker|azure|config\/(?:gcloud|gh))$/;

const SAMPLE = /(?:^|[._-])(?:examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|stub)(?:[._-]|$)/;
const NOT_DATA = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|md|rst|html|pub|gpg|age|enc|vault|j2)$/;
const SSH_PUBLIC =
  /^(?:config|known_hosts|authorized_keys|allowed_signers|environment$|rc$|agent)|\.(?:pub|conf|config|md|sock)$/;
const PUBLIC_PEM =
  /(?:^|[._-])(?:pub|public|pubkey|certs?|certificates?|crt|csr|ca|cacert|rootca|chain|fullchain|bundle|dhparams?|roots?)(?:[._-]|$)/;
const FIXTURES =
  /\/(?:node_modules|site-packages|(?:__)?fixtures(?:__)?|testdata)\/|^\/(?:etc\/(?:ssl\/certs|apt|pki\/rpm-gpg)|usr\/share)\//;

/** A file that is meant to be copied and filled in, such as `.env.example`. */
export function isSample(path: string): boolean {
  return SAMPLE.test(baseName(path).toLowerCase());
}

function isKeyName(name: string): boolean {
  if (/(?:^|\.)kubeconfig$/.test(name)) return true;
  if (/^id_(?:rsa|dsa|ecdsa|ed25519)[^.]*(?:$|\.(?:bak|old))|\.(?:p8|p12|pfx|ppk|jks|keystore)$/.test(name))
    return true;
  if (/\.(?:pem|key)$/.test(name))
    return /priv|[._-]key\.pem$/.test(name)
      ? !/pub/.test(name)
      : !PUBLIC_PEM.test(name.replace(/(?:ca|cert|root)\.key$/, ''));
  return (
    name.endsWith('.json') &&
    /^(?:credentials|client_secret[^.]*|(?:gcp|gcs|sa)[-_]?key)\.|service[-_]?account|adminsdk/.test(name)
  );
}

function kindByName(path: string, home: string): CredentialKind | undefined {
  const name = baseName(path);
  if (path === `${home}/.npmrc` || HOME_ONLY.test(path) || SYSTEM_STORE.test(path) || IN_SECRET_FOLDER.test(path))
    return 'store';
  if (STORE_NAMES.has(name) && STORES.some((store) => path.endsWith(`/${store}`))) return 'store';
  if (NOT_DATA.test(name) || SAMPLE.test(name)) return undefined;
  if (/^\.env(?:$|[._\uFDD3-])|.\.env$|^\.dev\.vars$/.test(name))
    return path.includes('/node_modules/') ? undefined : 'dotenv';
  if (/\/\.ssh\/(?!config\.d\/)/.test(path)) return SSH_PUBLIC.test(name) ? undefined : 'store';
  return isKeyName(name) && !FIXTURES.test(path) ? 'key' : undefined;
}

/** A glob counts if it would match one of the usual credential files. With `recursive`, so does their folder. */
export function credentialKind(given: string, recursive: boolean, homeFolder: string): CredentialKind | undefined {
  const [path, home] = [given.toLowerCase(), homeFolder.toLowerCase()];
  const named = kindByName(path.replace(BACKUP, ''), home);
  if (named) return named;
  if ((recursive || hasGlob(path)) && FOLDER_OF_STORES.test(emptiedFolder(path))) return 'store';
  if (!hasGlob(path)) return undefined;
  const name = baseName(path);
  if (['.env', '.env.local', '.env.production'].some((dotenv) => matchesName(name, dotenv))) return 'dotenv';
  // A search of a whole tree by a loose name, such as `*.json`, is not aimed at a credential.
  if (path.includes(DEEP) && hasGlob(name) && !parentOf(path).includes('/.')) return undefined;
  return STORES.some((store) => matchesPath(path, `${home}/${store}`)) ? 'store' : undefined;
}
