// Each way in which a user's kubeconfig signs in, against the real API server.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Client } from '../../../src/fleet/compute/kubernetes/api/client.ts';
import { exec } from '../../../src/fleet/compute/kubernetes/api/exec.ts';
import { loadAccess } from '../../../src/fleet/compute/kubernetes/api/kubeconfig.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import type { Cluster } from '../support/cluster.ts';
import { installationOf, openDriver } from '../support/cluster-agents.ts';
import { startProxy } from '../support/cluster-proxy.ts';

/** It answers in the version that it is asked in, as real ones do, with the token in the file beside it. */
const PLUGIN = `#!${process.execPath}
const fs = require('node:fs');
const { apiVersion } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
fs.appendFileSync(__dirname + '/runs', process.argv[2] + process.env.PROFILE);
const status = { token: fs.readFileSync(__dirname + '/token', 'utf8'), expirationTimestamp: '2999-01-01T00:00:00Z' };
console.log(JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));`;

/** A kubeconfig's user whose token comes from a program in `folder`. */
export function execUser(folder: string, token: string) {
  writeFiles(folder, { 'plugin.cjs': PLUGIN, token });
  chmodSync(join(folder, 'plugin.cjs'), 0o755);
  const env = [{ name: 'PROFILE', value: 'b' }];
  return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin.cjs', args: ['a'], env } };
}

export function describeAccess(clusterOf: () => Cluster): void {
  const clientOf = (env: Record<string, string>, context?: string) =>
    new Client(loadAccess({ context }, env), 'default');
  const signIn = async (client: Client) => (await client.get('Namespace', 'default'))?.metadata.name;

  it('runs a credential program once, and again when its token is refused', async () => {
    const [cluster, folder] = [clusterOf(), scratchFolder()];
    writeFiles(folder, { config: JSON.stringify(cluster.kubeconfig(execUser(folder, 'revoked'))) });
    const client = clientOf({ KUBECONFIG: join(folder, 'config') });
    await expect(signIn(client)).rejects.toThrow("refuses the control plane's credentials");
    writeFiles(folder, { token: cluster.adminToken, runs: '' });
    expect(await Promise.all([client, client, client].map(signIn))).toEqual(Array(3).fill('default'));
    expect([await signIn(client), readFileSync(join(folder, 'runs'), 'utf8')]).toEqual(['default', 'ab']);
  });

  it('signs in once for all the calls that meet a revoked token, an exec among them', async () => {
    const [cluster, folder] = [clusterOf(), scratchFolder()];
    writeFiles(folder, { config: JSON.stringify(cluster.kubeconfig(execUser(folder, 'revoked'))) });
    const client = clientOf({ KUBECONFIG: join(folder, 'config') });
    await client.access.options();
    writeFiles(folder, { token: cluster.adminToken, runs: '' });
    const inMissingPod = exec(client, 'missing', ['true'], '').catch(({ status }) => status);
    expect(await Promise.all([inMissingPod, signIn(client), signIn(client)])).toEqual([404, 'default', 'default']);
    expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('ab');
  });

  it('waits as long as a server that is not ready asks, and not for one that only fails', async () => {
    const cluster = clusterOf();
    const proxy = await startProxy(cluster);
    onTestFinished(proxy.cut);
    const folder = scratchFolder({ config: JSON.stringify(cluster.kubeconfig(undefined, proxy.url)) });
    const client = clientOf({ KUBECONFIG: join(folder, 'config') });
    Object.assign(proxy.faults, { throttled: 1, status: 503 });
    expect(await signIn(client)).toBe('default');
    const [refused, repeated] = proxy.calls;
    expect(Number(repeated?.at) - Number(refused?.at)).toBeGreaterThanOrEqual(990);
    Object.assign(proxy.faults, { throttled: 1, retryAfter: 0 });
    await expect(signIn(client)).rejects.toThrow('failed (503)');
  });

  it('merges the files of KUBECONFIG, and reads ~/.kube/config with its tokenFile', async () => {
    const cluster = clusterOf();
    const { users, ...rest } = cluster.kubeconfig();
    const folder = scratchFolder({
      first: `\ufeff# No users here.\r\n${JSON.stringify({ ...rest, 'current-context': 'other' })}\r\n`,
      second: JSON.stringify({ users, clusters: [{ name: 'test', cluster: { server: 'https://127.0.0.1:1' } }] }),
      '.kube/config': JSON.stringify(cluster.kubeconfig({ tokenFile: 'token' })),
      '.kube/token': `${cluster.adminToken}\n`,
    });
    const KUBECONFIG = ['missing', 'first', 'second'].map((name) => join(folder, name)).join(':');
    expect(await signIn(clientOf({ KUBECONFIG }, 'test'))).toBe('default');
    expect(await signIn(clientOf({ HOME: folder }))).toBe('default');
  });

  it('refuses a namespace that is not restricted, and a server that it cannot trust', async () => {
    const cluster = clusterOf();
    const open = (namespace: string, kubeconfig: object = cluster.kubeconfig()) =>
      openDriver(installationOf(cluster, kubeconfig, { namespace }), () => {});
    await expect(open('default')).rejects.toThrow('does not enforce Pod Security');
    const unknown = [{ name: 'test', cluster: { server: `https://127.0.0.1:${cluster.port}` } }];
    await expect(open('one', { ...cluster.kubeconfig(), clusters: unknown })).rejects.toThrow('SELF_SIGNED');

    const [one, again, other] = [await open('one'), await open('one'), await open('other')];
    expect([again.site === one.site, other.site === one.site]).toEqual([true, false]);
    const annotations = { 'reins/site': (await cluster.call('GET /api/v1/namespaces/one')).metadata.uid };
    await cluster.call('PATCH /api/v1/namespaces/other', { metadata: { annotations } });
    expect((await open('other')).site).toBe(one.site);
  });
}
