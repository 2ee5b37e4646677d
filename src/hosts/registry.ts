import { error, Refusal } from '../diagnostics/diagnostic.ts';
import { nearestName } from '../diagnostics/suggest.ts';
import type { Capabilities } from '../engine/capabilities.ts';
import type { Adapter } from '../engine/vocabulary.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import { hermes } from './hermes/index.ts';
import type { Host, Route } from './host.ts';
import { openclaw } from './openclaw/index.ts';
import { opencode } from './opencode/index.ts';
import { qoder } from './qoder/index.ts';
import { qwen } from './qwen/index.ts';
import { qwenpaw } from './qwenpaw/index.ts';
import { reins } from './reins/index.ts';

export const HOSTS: readonly Host[] = [claude, codex, gemini, qwen, openclaw, qoder, hermes, qwenpaw, opencode, reins];

/** The kernel comes with Reins, so finding it on PATH says nothing about whether it is used. */
export const OUTSIDE_HOSTS = HOSTS.filter((host) => host !== reins);

/** Throws a Refusal that lists the hosts if there is none of this name. */
export function hostNamed(name: Adapter | (string & {})): Host {
  const host = HOSTS.find(({ adapter }) => adapter === name);
  if (host) return host;
  const names = HOSTS.map(({ adapter }) => adapter);
  const near = nearestName(name, names);
  throw new Refusal(
    error('unknown_host', `Reins cannot run that agent. It can run: ${names.join(', ')}.`, {
      remedy: near && `Did you mean ${near}?`,
    }),
  );
}

export function capabilitiesOf(host: Host, route: Route): Capabilities {
  const capabilities = host.routes[route];
  if (capabilities) return capabilities;
  const lacks = { printed: 'command hooks', dedicated: 'part in a dedicated Agent' };
  const what = route === 'printed' || route === 'dedicated' ? lacks[route] : 'hooks that Reins can install';
  throw new Refusal(
    error('route_unsupported', `${host.title} has no ${what}.`, { remedy: `Use \`reins run ${host.adapter}\`.` }),
  );
}
