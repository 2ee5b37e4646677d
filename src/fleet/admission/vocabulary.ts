export const COMPUTES = ['kubernetes', 'docker', 'ssh', 'local'] as const;
export const EXECUTION_MODES = ['embedded', 'dedicated'] as const;
export const HARNESS_IDS = ['openclaw', 'codex'] as const;
export const SANDBOX_FACETS = ['networking', 'filesystem', 'process'] as const;

export type ComputeName = (typeof COMPUTES)[number];
export type ExecutionMode = (typeof EXECUTION_MODES)[number];
export type HarnessId = (typeof HARNESS_IDS)[number];

/** What calls the model and runs the tools, and whether it shares the Gateway's process. */
export interface Harness {
  readonly id: HarnessId;
  readonly mode: ExecutionMode;
}

export type Topology = `${ExecutionMode} ${HarnessId}`;

export const topologyOf = ({ id, mode }: Harness): Topology => `${mode} ${id}`;

/** Of a Configuration's values, and of each part of a Preset. */
export const MOST_DEPTH = 64;
/** Of a Preset, and of values that must fit in a ConfigMap. */
export const MEBIBYTE = 1024 * 1024;
