import { dockerCompute } from './compute/docker.ts';
import type { ComputeDriver, SandboxDriver } from './compute/driver.ts';
import { localCompute, sshCompute } from './compute/host.ts';
import { kubernetesCompute } from './compute/kubernetes/index.ts';
import type { InstallationSettings } from './installation-settings.ts';
import { type ComputeName, SANDBOX_FACETS } from './vocabulary.ts';

export interface Installation {
  readonly compute: ComputeDriver;
  readonly sandbox?: SandboxDriver;
  /** The modes that each Harness is approved for. */
  readonly harnesses: NonNullable<InstallationSettings['harnesses']>;
  readonly logLevel: string;
}

const DRIVERS: Record<
  ComputeName | 'custom',
  (settings: InstallationSettings, sandbox?: SandboxDriver) => ComputeDriver
> = {
  kubernetes: kubernetesCompute,
  docker: () => dockerCompute,
  ssh: () => sshCompute,
  local: () => localCompute,
  custom: () => ({ id: 'custom' }),
};

/** `drivers` replace those that the settings name. A Sandbox that is only named does everything and changes nothing. */
export function openInstallation(
  settings: InstallationSettings,
  drivers: Partial<Pick<Installation, 'compute' | 'sandbox'>> = {},
): Installation {
  const named = settings.sandbox && { ...settings.sandbox, provisionsHarness: true, facets: SANDBOX_FACETS };
  const sandbox = drivers.sandbox ?? named;
  return {
    compute: drivers.compute ?? DRIVERS[settings.compute ?? 'kubernetes'](settings, sandbox),
    sandbox,
    harnesses: settings.harnesses ?? { openclaw: ['embedded', 'dedicated'], codex: ['dedicated'] },
    logLevel: settings.logLevel ?? 'info',
  };
}
