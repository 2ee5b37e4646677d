// What a control plane and `reins fleet host` ask of each other.
import type { RuntimeDriver } from '../driver.ts';

/** Raise it with any change that an older side would get wrong, here or in a Workload. */
export const PROTOCOL = 1;

export const DRIVER_CALLS = [
  'prepare',
  'activate',
  'reload',
  'retire',
  'stop',
  'delete',
  'status',
  'logs',
  'ask',
] as const;

export interface HostSettings {
  readonly openclaw?: readonly string[];
  /** The account that runs the Agents where the login is root's. */
  readonly runAs?: string;
  readonly systemd?: boolean;
}

export interface HostCalls extends Pick<RuntimeDriver, (typeof DRIVER_CALLS)[number]> {
  /** Before any other. The host then names its Agents, and from then on each that changes. */
  open(settings: HostSettings): Promise<void>;
}

export interface PlaneCalls {
  /** Nothing is sent before it, since a shell's start-up file might read it. */
  hello(protocol: number): Promise<void>;
  changed(agentId: string): Promise<void>;
}
