// Finds the cluster and the credentials as kubectl does.
import { existsSync } from 'node:fs';
import type { Agent, RequestOptions } from 'node:https';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Variables } from '../../../../config/places.ts';
import { readSource } from '../../../../config/source.ts';
import { readYaml } from '../../../../config/yaml/document.ts';
import { error, hasErrors, Refusal } from '../../../../diagnostics/diagnostic.ts';
import { asObject, asText, type JsonObject } from '../../../../engine/json.ts';
import { ComputeOutage } from '../../driver.ts';

/** Tokens and certificates in files are read again after this long. */
const FRESH_MS = 60_000;
const SIGN_IN_MS = 60_000;

export class Access {
  readonly server: string;
  #config: KubeConfig;
  #kept?: { readonly until: number; readonly options: Promise<RequestOptions> };

  constructor(config: KubeConfig, server: string) {
    this.#config = config;
    this.server = server;
  }

  /** Its headers, and an agent that keeps connections open. */
  options(): Promise<RequestOptions> {
    if (!this.#kept || Date.now() > this.#kept.until) {
      this.#close();
      const options = this.#signIn();
      options.catch(() => this.forget(options));
      this.#kept = { until: Date.now() + FRESH_MS, options };
    }
    return this.#kept.options;
  }

  /** For credentials that the server has refused. Calls that fail together sign in once. */
  forget(refused: Promise<RequestOptions>): void {
    if (refused !== this.#kept?.options) return;
    this.#close();
    this.#kept = undefined;
    // Each authenticator holds its last token, and a new KubeConfig has new authenticators.
    const fresh = new KubeConfig();
    fresh.loadFromOptions(this.#config);
    this.#config = fresh;
  }

  async #signIn(): Promise<RequestOptions> {
    const options: RequestOptions & { headers: { Authorization?: string } } = { headers: {} };
    await new Promise((done, fail) => {
      this.#config.applyToHTTPSOptions(options).then(done, fail);
      setTimeout(fail, SIGN_IN_MS).unref();
    }).catch(() => {
      // What a credential program prints may hold a credential.
      throw new ComputeOutage("The kubeconfig's credentials could not be had. Try them with kubectl.");
    });
    // A token's file may end with a line break.
    options.headers.Authorization &&= options.headers.Authorization.trim();
    Object.assign(options.agent as Agent, { keepAlive: true });
    return options;
  }

  /** Calls under way finish, and their connections then close. */
  #close(): void {
    this.#kept?.options.then(
      ({ agent }) => {
        const { freeSockets } = Object.assign(agent as Agent, { keepAlive: false });
        for (const socket of Object.values(freeSockets).flat()) socket?.destroy();
      },
      () => {},
    );
  }
}

/** From `file`, else KUBECONFIG, else ~/.kube/config, else the Pod's service account. Throws a Refusal with none. */
export function loadAccess({ file, context }: { file?: string; context?: string }, env: Variables): Access {
  const usual = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : env.HOME ? [join(env.HOME, '.kube/config')] : [];
  const parts = (file ? [file] : usual.filter((path) => existsSync(path))).map(readKubeconfig);
  const config = new KubeConfig();
  if (parts.length === 0 && env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else {
    // Of two entries with one name, the first is found.
    config.loadFromOptions({
      clusters: parts.flatMap(({ clusters }) => clusters),
      users: parts.flatMap(({ users }) => users),
      contexts: parts.flatMap(({ contexts }) => contexts),
      currentContext: context ?? parts.find(({ currentContext }) => currentContext)?.currentContext ?? '',
    });
  }
  const server = config.getCurrentCluster()?.server;
  if (!server || !config.getCurrentUser()) {
    const remedy = 'Set kubernetes.kubeconfig and kubernetes.context, or run the control plane in the cluster.';
    throw new Refusal(error('no_cluster', 'No kubeconfig has that context, with its cluster and user.', { remedy }));
  }
  if (!server.startsWith('https://')) {
    throw new Refusal(error('no_cluster', "The cluster's server must be an https URL, since Secrets are sent to it."));
  }
  return new Access(config, server);
}

function readKubeconfig(file: string): KubeConfig {
  const { value, diagnostics } = readYaml(readSource(file), file);
  if (hasErrors(diagnostics)) throw new Refusal(...diagnostics);
  const { users, ...rest } = asObject(value);
  const folder = resolve(dirname(file));
  const config = new KubeConfig();
  try {
    const entries = Array.isArray(users) ? users.map(asObject) : [];
    const completed = entries.map(({ name, user }) => ({ name, user: completeUser(asObject(user), folder) }));
    config.loadFromString(JSON.stringify({ ...rest, users: completed }), { onInvalidEntry: 'filter' });
  } catch {
    throw new Refusal(error('kubeconfig', 'It is not a kubeconfig.', { file }));
  }
  config.makePathsAbsolute(folder);
  return config;
}

/**
 * What kubectl does and the library does not: `tokenFile`, which outranks `token`; no credential program for a user who
 * has a credential; that program's relative path; and KUBERNETES_EXEC_INFO.
 */
function completeUser({ exec: given, ...user }: JsonObject, folder: string): object {
  const tokenFile = asText(user.tokenFile);
  if (tokenFile) return { ...user, token: '', 'auth-provider': { config: { tokenFile: resolve(folder, tokenFile) } } };
  const exec = asObject(given);
  const command = asText(exec.command);
  if (!command || user.token || user['client-certificate'] || user['client-certificate-data']) return user;
  const info = { kind: 'ExecCredential', apiVersion: exec.apiVersion, spec: { interactive: false } };
  const env = [
    ...(Array.isArray(exec.env) ? exec.env : []),
    { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) },
  ];
  const program = command.includes('/') ? resolve(folder, command) : command;
  return { ...user, exec: { ...exec, command: program, args: exec.args ?? [], env } };
}
