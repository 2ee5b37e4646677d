import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Host, Route } from '../hosts/host.ts';
import { capabilitiesOf } from '../hosts/registry.ts';

/** Says on stderr, in one line, what will not be enforced. It says nothing when all of it will. */
export function noteCoverage(host: Host, route: Route, warnings: readonly Diagnostic[], pausedUntil?: Date): void {
  const notes = new Set(warnings.map(({ message }) => message));
  if (!capabilitiesOf(host, route).controls.block.verified) {
    notes.add(`Support for ${host.title} is unverified: \`reins doctor ${host.adapter}\` can try it on this machine.`);
  }
  if (pausedUntil) notes.add(`Enforcement is paused until ${pausedUntil.toLocaleTimeString()}.`);
  if (notes.size > 0) console.error(`reins: ${[...notes].join(' ')}`);
}
