import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ComputeFailure } from '../../src/fleet/compute/driver.ts';
import { loadAccess } from '../../src/fleet/compute/kubernetes/api/kubeconfig.ts';
import { refusalOf } from '../../src/fleet/compute/kubernetes/api/refusals.ts';
import { nameOf } from '../../src/fleet/compute/kubernetes/objects/names.ts';
import { idOf } from '../../src/fleet/compute/kubernetes/render.ts';
import { type Held, standingOf } from '../../src/fleet/compute/kubernetes/standing.ts';
import { scratchFolder } from '../support/scratch.ts';
import { type Sent, valuesOf } from './support/api.ts';
import { INSTALLATION, manifestOf, render } from './support/kubernetes.ts';
import { Machine } from './support/machine.ts';

const kubeconfigOf = (server: string, user: object) =>
  JSON.stringify({
    'current-context': 'a',
    clusters: [{ name: 'a', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'a', user }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
  });

describe('fleet render', () => {
  const objectsOf = async (manifest: object): Promise<Sent[]> =>
    JSON.parse((await render(manifest, INSTALLATION, '--json')).stdout).items;
  const deploymentOf = (objects: Sent[]) => objects.find(({ kind }) => kind === 'Deployment');

  it('prints the same each time, as YAML or JSON, and reads no Secret', async () => {
    const [one, other] = [await render(manifestOf()), await render(manifestOf())];
    expect(one).toEqual({ ...other, status: 0, stderr: '' });
    expect(one.stdout).toMatch(/^# {3}support-model-key-[\da-f]{10}: the Secret model-key$/m);
    expect(one.stdout).not.toContain('c4n4ry');
    const objects = parseAllDocuments(one.stdout, { version: '1.1' }).map((each) => each.toJSON());
    expect(objects).toEqual(await objectsOf(manifestOf()));
    expect(objects.map(({ kind }) => kind)).not.toContain('Secret');
  });

  it('replaces the Pod when the Configuration changes, and keeps the volume of a stopped Agent', async () => {
    const [first, stopped] = [
      await objectsOf(manifestOf()),
      await objectsOf(manifestOf({ state: 'stopped' }, valuesOf('second'))),
    ];
    const lasting = (objects: Sent[]) =>
      objects.filter(({ kind }) => ['PersistentVolumeClaim', 'Service'].includes(kind));
    expect(lasting(stopped)).toEqual(lasting(first));
    const { metadata, spec } = deploymentOf(first);
    expect(deploymentOf(stopped)).toMatchObject({ metadata, spec: { replicas: 0, selector: spec.selector } });
    expect(deploymentOf(stopped).spec.template).not.toEqual(spec.template);
  });

  it('gives any two Agents names that differ, and that a Service can have', () => {
    const name = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ maxLength: 200, size: 'max' }));
    const serviceOf = (...names: string[]) => nameOf({ agent: idOf(...names), role: 'gateway' });
    const holds = fc.property(name, name, name, (first, middle, last) => {
      expect(serviceOf(first, last)).toMatch(/^[a-z][a-z\d-]{0,61}[a-z\d]$/);
      expect(serviceOf(`${first}-${middle}`, last)).not.toBe(serviceOf(first, `${middle}-${last}`));
    });
    fc.assert(holds, { seed: 7 });
  });

  it('prints nothing for what admission refuses, or for another Compute', async () => {
    const refused = await render(manifestOf({}, { ...valuesOf(), gateway: { bind: 'loopback' } }));
    expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('gateway.bind') });
    expect(await render(manifestOf(), { compute: 'local' })).toMatchObject({ status: 1, stdout: '' });
  });
});

it('refuses at start an Installation that it could not deploy', async () => {
  const unfit = {
    compute: 'kubernetes',
    kubernetes: { namespace: 'Agents', egress: [{ to: { cidr: '0.0.0.0/0' }, port: 80 }] },
    gatewayRouting: { namespace: 'ingress', hostname: 'agents.example.com' },
    runtime: { channels: { proxyUrl: 'http://user:c4n4ry@proxy:3128', to: { namespace: 'proxy' }, port: 3128 } },
    harnesses: { openclaw: ['dedicated'] },
  };
  const said = await new Machine().serve(unfit).catch(String);
  const paths = [
    'kubernetes.image',
    'kubernetes.namespace',
    'egress[0].to',
    'gatewayRouting.hostname',
    'channels.proxyUrl',
  ];
  for (const path of [...paths, 'network.gatewayTrustedProxyCidrs', 'harnesses.openclaw']) expect(said).toContain(path);
  expect(said).not.toContain('c4n4ry');
});

it.each([
  ['nothing', undefined, 'No kubeconfig'],
  ['a context that is missing', '{"current-context": "gone"}', 'No kubeconfig'],
  ['broken YAML', 'users: [{token: c4n4ry', /^(?!.*c4n4ry)/],
  ['plain HTTP', kubeconfigOf('http://127.0.0.1:1', {}), 'https'],
])('finds no cluster in %s', (_name, text, message) => {
  const folder = scratchFolder(text ? { config: text } : {});
  expect(() => loadAccess({}, { KUBECONFIG: join(folder, 'config') })).toThrow(message);
});

it("passes on the field that the server refused, and none of the server's words", () => {
  const status = { code: 422, message: 'c4n4ry', details: { causes: [{ field: 'data[c4n4ry]' }] } };
  const refusal = refusalOf(status, 'patch secrets');
  expect(refusal).toMatchObject({ code: 'OBJECT_REFUSED', message: expect.stringMatching(/patch secrets.* data\.$/) });
});

it.each([
  [403, 'pods "a" is forbidden: failed quota: small: must specify limits.cpu for: agent', 'kubernetes.resources'],
  [403, 'pods "a" is forbidden: exceeded quota: small, requested: pods=1', 'no room'],
  [403, 'pods "a" is forbidden: memory max limit to request ratio per Container is 2', 'LimitRange'],
  [403, 'unable to create new content in namespace a because it is being terminated', 'being deleted'],
  [403, 'pods "a" is forbidden: User "b" cannot patch resource "pods"', 'does not let'],
  [400, 'error decoding patch', 'not valid'],
])('names the cause of %i %s, and does not try again', (code, message, cause) => {
  const refusal = refusalOf({ code, message }, 'patch pods');
  expect([refusal instanceof ComputeFailure, refusal.message]).toEqual([true, expect.stringContaining(cause)]);
});

it.each([
  ['a token file before a token', { token: 'stale', tokenFile: 'token' }, 'Bearer fresh'],
  ['a token before a credential program', { token: 'own', exec: { command: './missing' } }, 'Bearer own'],
])('takes %s, from ~/.kube when KUBECONFIG is empty', async (_name, user, authorization) => {
  const HOME = scratchFolder({ '.kube/config': kubeconfigOf('https://127.0.0.1:1', user), '.kube/token': 'fresh\n' });
  const { headers } = await loadAccess({}, { HOME, KUBECONFIG: '' }).options();
  expect(headers).toEqual({ Authorization: authorization });
});

describe('what no test cluster shows of a Pod', () => {
  function heldOf(status: object, parts = '1'): Held {
    const labels = { 'reins/agent': 'a', 'reins/role': 'gateway', 'reins/revision': 'r', 'reins/task': 'serve' };
    const metadata = {
      name: 'a',
      uid: '',
      resourceVersion: '',
      creationTimestamp: '',
      labels,
      annotations: { 'reins/parts': parts },
    };
    return { deployments: [{ metadata, spec: { replicas: 1 } }], pods: [{ metadata, spec: {}, status }] };
  }
  const containerWith = (fields: object) => ({ containerStatuses: [{ ready: false, restartCount: 0, ...fields }] });
  const waiting = (reason: string) => containerWith({ state: { waiting: { reason } } });
  const killed = { restartCount: 1, lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } } };

  it.each([
    ['a pull that failed once', waiting('ErrImagePull'), 'starting', 'IMAGE_UNAVAILABLE'],
    ['a pull that backs off', waiting('ImagePullBackOff'), 'failing', 'IMAGE_UNAVAILABLE'],
    [
      'no room',
      { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] },
      'starting',
      'UNSCHEDULABLE',
    ],
    ['too much memory', containerWith(killed), 'failing', 'OUT_OF_MEMORY'],
    ['an eviction', { phase: 'Failed' }, 'failing', undefined],
    [
      'a lost node',
      { ...containerWith({ ready: true }), conditions: [{ type: 'Ready', status: 'False' }] },
      'starting',
      undefined,
    ],
  ])('%s', (_name, status, state, code) => {
    const observed = standingOf(heldOf(status), 'agents');
    expect([observed.state, observed.failure?.code]).toEqual([state, code]);
  });

  it('takes a revision with a part that was not started as stopped', () => {
    expect(standingOf(heldOf({}, '2'), 'agents')).toEqual({ state: 'stopped' });
  });
});
