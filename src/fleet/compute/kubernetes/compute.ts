import type { Compute } from '../compute.ts';
import { type KubernetesSettings, kubernetesSettings, unfit } from './settings.ts';

export const kubernetes: Compute<KubernetesSettings> = {
  settings: kubernetesSettings,
  harnesses: { openclaw: ['embedded'], codex: ['dedicated'] },
  unfit,
  open: async (opening) => (await import('./open.ts')).openDriver(opening),
};
