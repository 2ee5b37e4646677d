// The kinds of object that Reins makes, and what it reads of them.
export const KINDS = {
  Namespace: ['v1', 'namespaces'],
  ConfigMap: ['v1', 'configmaps'],
  Secret: ['v1', 'secrets'],
  Service: ['v1', 'services'],
  PersistentVolumeClaim: ['v1', 'persistentvolumeclaims'],
  Pod: ['v1', 'pods'],
  Deployment: ['apps/v1', 'deployments'],
  NetworkPolicy: ['networking.k8s.io/v1', 'networkpolicies'],
} as const;

export type Kind = keyof typeof KINDS;

export interface Metadata {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

/** An object as it is sent. */
export interface Manifest<K extends Kind = Kind> {
  readonly apiVersion: string;
  readonly kind: K;
  readonly metadata: Metadata;
}

export function manifest<K extends Kind>(kind: K, metadata: Metadata, fields: object = {}): Manifest<K> {
  return { apiVersion: KINDS[kind][0], kind, metadata, ...fields };
}

/** The same JSON, with escapes. The server reads an apply as YAML, which refuses some characters and folds others. */
export const safeForYaml = (json: string) =>
  json.replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

export interface ContainerState {
  readonly running?: object;
  readonly waiting?: { readonly reason?: string };
  readonly terminated?: { readonly exitCode: number; readonly reason?: string; readonly message?: string };
}

export interface ContainerStatus {
  readonly ready: boolean;
  readonly restartCount: number;
  readonly state?: ContainerState;
  readonly lastState?: ContainerState;
}

interface Fields {
  Secret: { readonly data?: Readonly<Record<string, string>> };
  PersistentVolumeClaim: { readonly status?: { readonly phase?: string } };
  Deployment: {
    readonly spec: { readonly replicas: number };
    readonly status?: {
      readonly observedGeneration?: number;
      readonly replicas?: number;
      readonly conditions?: readonly Condition[];
    };
  };
  Pod: {
    readonly spec: { readonly nodeName?: string };
    readonly status?: {
      readonly phase?: string;
      readonly conditions?: readonly Condition[];
      readonly containerStatuses?: readonly ContainerStatus[];
    };
  };
}

/** An object as it is read. */
export type Stored<K extends Kind> = (K extends keyof Fields ? Fields[K] : unknown) & {
  readonly metadata: Metadata & {
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly creationTimestamp: string;
    readonly deletionTimestamp?: string;
  };
};

export interface List<K extends Kind> {
  readonly items: readonly Stored<K>[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}
