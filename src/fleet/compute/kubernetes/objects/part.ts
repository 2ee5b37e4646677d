// The objects of one part of a revision, but for those of its network.
import { sha256 } from '../../../../config/source.ts';
import { BUNDLE_FILES, filesOf } from '../../../runtime/launch.ts';
import { manifest, safeForYaml } from '../api/kinds.ts';
import type { Cluster } from '../settings.ts';
import { ANNOTATION, labelsOf, metadataOf } from './names.ts';
import type { Planned } from './plan.ts';
import { servingPod } from './pod.ts';

export const encoded = (texts: Readonly<Record<string, string | undefined>>) =>
  Object.fromEntries(Object.entries(texts).map(([key, text = '']) => [key, Buffer.from(text).toString('base64')]));

/** The Configuration has one to itself, since it may be as large as a ConfigMap can be. */
export function configMaps(part: Planned) {
  // kubectl would send those characters bare, however a rendered file has them.
  const files = Object.entries(filesOf(part)).map(([name, text]) => [
    name,
    name.endsWith('.json') ? safeForYaml(text) : text,
  ]);
  const { [BUNDLE_FILES.config]: config, ...data } = Object.fromEntries(files);
  return [
    manifest('ConfigMap', metadataOf(part.owner), { data }),
    manifest('ConfigMap', metadataOf(part.owner, 'config'), { data: { [BUNDLE_FILES.config]: config } }),
  ];
}

export const secret = ({ owner, secrets }: Planned) =>
  manifest('Secret', metadataOf(owner), { data: encoded(secrets) });

export function claim({ owner: { revision: _any, ...owner } }: Planned, { storageClass, storageSize }: Cluster) {
  const resources = { requests: { storage: storageSize } };
  const spec = { accessModes: ['ReadWriteOnce'], storageClassName: storageClass, resources };
  return manifest('PersistentVolumeClaim', metadataOf(owner), { spec });
}

export const policyAnnotation = ({ policy }: Planned) => ({ [ANNOTATION.policy]: sha256(policy) });

/** With `lasting`, it is the one Deployment of all the part's revisions. */
export function deployment(part: Planned, cluster: Cluster, { lasting = false, replicas = 0 } = {}) {
  const { agent, namespace, role } = part.owner;
  const revision = lasting ? undefined : part.owner.revision;
  const annotations = { ...policyAnnotation(part), [ANNOTATION.parts]: part.isDedicated ? '2' : '1' };
  const spec = {
    replicas,
    strategy: { type: 'Recreate' },
    selector: { matchLabels: labelsOf({ agent, role, revision, task: 'serve' }) },
    template: servingPod(part, cluster),
  };
  return manifest('Deployment', { ...metadataOf({ agent, namespace, role, revision }), annotations }, { spec });
}
