// What `fleet serve` needs to know of a Compute.
import type * as z from 'zod/mini';
import type { Variables } from '../../config/places.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { InstallationSettings } from '../admission/installation-settings.ts';
import type { RuntimeDriver } from './driver.ts';

export interface Opening<Own> {
  /** The Installation's section that has the Compute's name. */
  readonly own: Own;
  readonly installation: InstallationSettings;
  /** The folder of the Installation's file, to which its paths are relative. */
  readonly folder: string;
  readonly dataFolder: string;
  readonly env: Variables;
  /** For errors that no caller is waiting for. */
  report(failure: unknown): void;
}

export interface Compute<Own> {
  readonly settings: z.ZodMiniType<Own>;
  /** The topologies that it can deploy. An Installation approves these unless it names fewer. */
  readonly harnesses: NonNullable<InstallationSettings['harnesses']>;
  /** What else admission would accept for this Installation that the Compute could not deploy. */
  unfit?(installation: InstallationSettings): Iterable<Diagnostic>;
  /** Throws a Refusal if it cannot. */
  open(opening: Opening<Own>): Promise<RuntimeDriver>;
}
