import * as z from 'zod/mini';
import type { Compute } from '../compute.ts';
import { LocalDriver, type LocalSettings } from './index.ts';

export const local: Compute<LocalSettings> = {
  settings: z.strictObject({
    openclaw: z.optional(z.array(z.string()).check(z.minLength(1))),
    passEnvironment: z.optional(z.array(z.string())),
  }),
  harnesses: { openclaw: ['embedded'] },
  open: async ({ dataFolder, own, env }) => new LocalDriver(dataFolder, own, env),
};
