// What a Compute hands to one part of an Agent. A dedicated Agent has two parts; an embedded one only its gateway.
import type { JsonObject } from '../../engine/json.ts';
import type { Workload } from '../compute/driver.ts';

export type Role = 'gateway' | 'harness';

/** It holds no Secret. */
export interface Launch {
  readonly version: 1;
  readonly role: Role;
  readonly revisionId: string;
  readonly port: number;
  /** Whether the Agent has a Harness of its own. */
  readonly dedicated?: boolean;
  /** In the place of the container's. No Compute sets it: it lets the tests run keepers side by side with no containers. */
  readonly statusPort?: number;
  /** The variables whose values stay out of the log. */
  readonly secretNames: readonly string[];
}

export interface Bundle {
  readonly launch: Launch;
  /** For a gateway, its openclaw.json. For a harness, settings of Codex's by dotted key. */
  readonly config: JsonObject;
  readonly policy: string;
  readonly workspaceFiles?: Workload['workspaceFiles'];
}

/** The name of each field's file, in the folder that `reins fleet keep` is given. Only the last may be missing. */
export const BUNDLE_FILES = {
  launch: 'launch.json',
  config: 'config.json',
  policy: 'aw.yaml',
  workspaceFiles: 'workspace.json',
} as const satisfies Record<keyof Bundle, string>;

export function filesOf({ launch, config, policy, workspaceFiles }: Bundle): Record<string, string> {
  return {
    [BUNDLE_FILES.launch]: JSON.stringify(launch),
    [BUNDLE_FILES.config]: JSON.stringify(config),
    [BUNDLE_FILES.policy]: policy,
    ...(workspaceFiles && { [BUNDLE_FILES.workspaceFiles]: JSON.stringify(workspaceFiles) }),
  };
}

/** What holds in every container of the agent image. */
export const CONTAINER = {
  uid: 1000,
  /** The one folder that must outlive a revision. Beside it only /tmp is written. */
  home: '/home/node',
  bundle: '/etc/reins',
  ports: { gateway: 18_789, harness: 18_790 } satisfies Record<Role, number>,
  /** `GET /readyz` answers 200 while the part serves with its hooks proven live. */
  statusPort: 7467,
  keep: ['reins', 'fleet', 'keep', '/etc/reins'],
  /** Checks that the bundle could start, and starts nothing. Any HOME will do. */
  try: ['reins', 'fleet', 'keep', '/etc/reins', '--try'],
  inside: ['reins', 'fleet', 'inside'],
} as const;
