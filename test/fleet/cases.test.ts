// The admission cases, which are model-labelled, sent to the REST API.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { describeFault, openInstallation } from '../../src/fleet/admission/index.ts';
import { admitRequest } from '../../src/fleet/admission/offline/request.ts';
import { made, newId } from '../../src/fleet/store/records.ts';
import type { Change } from '../../src/fleet/store/store.ts';
import { jsonLines } from '../support/workspace.ts';
import { type Api, type Reply, type Sent, startPlane } from './support/api.ts';

const cases = jsonLines<Sent>(readFileSync(new URL('../admission/cases.jsonl', import.meta.url), 'utf8'));

/** With the Namespace and the Secrets of this server in the place of those that the case made up. */
async function withRealIds(api: Api, request: Sent): Promise<Sent> {
  let text = JSON.stringify(request).replace(/ns_[0-9a-f-]{36}/g, api.namespaceId);
  for (const name of new Set(text.match(/sec_[0-9a-f-]{36}/g))) {
    text = text.replaceAll(name, (await api.ok('POST ~/secrets', { name, value: 'dummy' })).id);
  }
  return JSON.parse(text);
}

/** Puts in what the case takes as stored, which may be older than a rule that would refuse it now. */
async function seed(db: Change, namespaceId: string, { configuration, agent = {}, stored, operation }: Sent) {
  const configurationId = agent.configurationId ?? newId('cfg');
  const row = { ...made('cfg'), id: configurationId, namespaceId, kind: 'agent', generation: 1, values: {} };
  await db.put('configuration', { ...row, ...configuration });
  if (operation === 'agent.save' && !stored) return { configurationId };
  const { id } = await db.put('agent', {
    ...{ ...made('agt'), namespaceId, name: 'stored', generation: 1, configurationId, policyId: null },
    ...{ executionMode: 'embedded', desiredRuntimeState: 'stopped', status: 'active', runtime: { state: 'stopped' } },
    ...{ lastRevision: 0, served: [], workspaceSetup: agent.initialWorkspaceFiles && 'pending' },
    ...(operation === 'agent.deploy' && agent),
    ...stored,
  });
  return { configurationId, id };
}

/** The control plane has none of these, and offline they are taken to be there. */
const OUTSIDE = /"(service_account|credential_source|repositoryRef)"/;

it.each(cases.filter(({ request }) => !OUTSIDE.test(JSON.stringify(request))))(
  '$id',
  async ({ request: offline, status, names, never }) => {
    const installation = openInstallation(offline.installation ?? {});
    const { api, server } = await startPlane({ installation });
    const request = await withRealIds(api, offline);
    const { agent, preset, operation } = request;
    const configuration = { kind: 'agent', values: {}, ...request.configuration };
    const stored = () => server.store.change((db) => seed(db, api.namespaceId, request));
    const calls: Record<string, () => Promise<Reply>> = {
      'configuration.save': () => api.send('POST ~/configurations', configuration),
      'preset.save': () => api.send('POST ~/presets', { name: 'preset', ...preset }),
      'agent.validate': () => api.send('POST ~/agents/validate', { ...agent, configuration }),
      'agent.provision': () =>
        api.send('POST ~/agents/provision', { name: 'new', requestId: '1', ...agent, configuration }),
      'agent.deploy': async () => api.send(`POST ~/agents/${(await stored()).id}/deploy`),
      async 'agent.save'() {
        const { id, configurationId } = await stored();
        if (id) return api.send(`PATCH ~/agents/${id}`, { executionMode: 'embedded', ...agent, configurationId });
        return api.send('POST ~/agents', { name: 'new', ...agent, configurationId });
      },
    };
    const reply = await (calls[operation] ?? expect.fail(operation))();

    const { diagnostics, warnings } = await admitRequest(offline);
    if (warnings && ['agent.deploy', 'agent.provision'].includes(operation)) {
      expect([status, reply.status]).toEqual([200, 409]);
      expect(reply.error.details).toMatchObject(warnings.map(({ path = [] }) => ({ path: `/${path.join('/')}` })));
      return;
    }
    expect(reply.status < 300 ? 200 : reply.status, reply.text).toBe(status);
    if (names) expect(reply.error.message).toContain(names);
    if (never && reply.error) expect(reply.text).not.toContain(never);
    const told = diagnostics.map((fault) => describeFault(fault).message);
    expect(reply.error?.details.map(({ message }: Sent) => message) ?? []).toEqual(told);
  },
);
