import type { ComputeName } from '../admission/vocabulary.ts';
import type { Compute } from './compute.ts';
import { docker } from './docker/compute.ts';
import { kubernetes } from './kubernetes/compute.ts';
import { local } from './local/compute.ts';
import { ssh } from './ssh/compute.ts';

/** Those that `fleet serve` can run. */
export const SERVED: Partial<Record<ComputeName, Compute<unknown>>> = {
  kubernetes,
  local,
  docker,
  ssh,
};
