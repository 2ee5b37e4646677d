// The console of a control plane. It reads through the REST API with the visitor's own key, and so sees what they may.
import type { HttpBindings } from '@hono/node-server';
import type { Hono } from 'hono';
import { contextOf } from '../cli/context.ts';
import { ApiFailure } from '../fleet/api/failure.ts';
import { findKey, isAdministrator } from '../fleet/api/keys.ts';
import { defaultPolicyText } from '../fleet/policy.ts';
import { agentsEverywhere, everywhere, type Get, labelOf, livePolicyOf } from '../fleet/rest.ts';
import type { Stored } from '../fleet/store/records.ts';
import type { Reader } from '../fleet/store/store.ts';
import type { policyView, View } from '../fleet/views.ts';
import { codex } from '../hosts/codex/index.ts';
import { openclaw } from '../hosts/openclaw/index.ts';
import { gatherRecords } from './activity/gathered.ts';
import { createConsole, type Env } from './app.ts';
import type { Site, Visit } from './site.ts';

const POLICY_ID = /^(ns_[\w-]+)\/(pol_[\w-]+)$/;
/** No variable or folder of the control plane's own. */
const STAGE = { directory: '/home/agent/workspace', env: { HOME: '/home/agent' }, startsPrograms: false };

/** The control plane's API with the console in front. `url` is where people open it, if that is behind a proxy. */
export function withConsole(api: Hono<Env>, store: Reader, url?: URL): Pick<Hono<Env>, 'fetch'> {
  const site: Site = {
    kind: 'fleet',
    async enter(token) {
      const key = await findKey(store, token);
      return key && !key.revokedAt ? visitOf(key, getter(api, token)) : undefined;
    },
  };
  const pages = createConsole(site, { byAnyAddress: true, url }, api.fetch);
  return {
    // A call of the API that no browser made needs none of the console's checks, nor the time of a second router.
    fetch(request, env) {
      const { url: path = '/', headers } = (env as HttpBindings).incoming;
      return (headers.origin !== undefined || /^\/($|\?|console\/)/.test(path) ? pages : api).fetch(request, env);
    },
  };
}

function getter(api: Hono<Env>, token: string): Get {
  const bindings = { incoming: { headers: { 'x-api-key': token } } as unknown } as HttpBindings;
  return async <Data>(path: string) => {
    const response = await api.request(path, {}, bindings);
    const reply = (await response.json()) as { data: Data; meta: { next?: string }; error?: { message: string } };
    if (reply.error) throw new ApiFailure(response.status as ApiFailure['status'], reply.error.message);
    return reply;
  };
}

function visitOf(key: Stored['key'], get: Get): Visit {
  const agents = () => agentsEverywhere(get);
  return {
    overview: async () => ({ mayWrite: key.access === 'write', warnings: [] }),
    records: async (query) => gatherRecords(get, await agents(), query),
    agentNames: async () => (await agents()).map(labelOf),
    policies: async () =>
      (await everywhere<View<typeof policyView>>(get, 'policies')).map(
        ({ id, namespaceId, namespace, name, version }) => ({
          id: `${namespaceId}/${id}`,
          name: `${namespace}/${name} v${version}`,
        }),
      ),
    async policy(id) {
      if (id === undefined) return contextOf({ origin: 'default', text: defaultPolicyText(), protectedFiles: [] });
      if (!POLICY_ID.test(id)) throw new ApiFailure(404, 'There is no such policy.');
      const { data } = await get<View<typeof policyView>>(id.replace(POLICY_ID, '/namespaces/$1/policies/$2'));
      return contextOf({ origin: 'named', text: data.text, protectedFiles: [] });
    },
    hostsOn: (route) => (route === 'dedicated' ? [openclaw, codex] : [openclaw]),
    running: async () =>
      (await agents())
        .filter(({ runtime }) => runtime.state !== 'stopped')
        .map((agent) => ({
          name: agent.name,
          adapter: openclaw.adapter,
          route: agent.executionMode === 'dedicated' ? 'dedicated' : 'launched',
          place: agent.namespace,
          policy: livePolicyOf(agent) ?? '',
          hooks: agent.runtime.livePolicy ? 'live' : 'not_live',
        })),
    stage() {
      if (isAdministrator(key)) return STAGE;
      const why = "the analysis follows globs and links on the control plane's disk";
      throw new ApiFailure(403, `The playground needs a key that may write everywhere, since ${why}.`);
    },
  };
}
