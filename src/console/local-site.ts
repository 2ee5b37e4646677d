import { type ConfigOption, defaultText, environment, loadContext } from '../cli/context.ts';
import { DaemonClient } from '../daemon/client.ts';
import { pausedUntil, pauseFileOf } from '../daemon/pause.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../hosts/registry.ts';
import { isSameSecret } from '../process/secret.ts';
import type { LiveRecord } from './activity/live-record.ts';
import type { Site, Visit } from './site.ts';

interface Machine extends ConfigOption {
  readonly token: string;
  readonly stateDir: string;
  readonly record: LiveRecord;
}

/** The policy is read for each request, so the page follows its file. One that is not trusted is never used. */
export function localSite({ token, config, stateDir, record }: Machine): Site {
  const policy = () => loadContext({ config, whenUntrusted: 'keep_last' });
  const visit: Visit = {
    async overview() {
      const end = pausedUntil(pauseFileOf(environment()));
      const pause = end && `Enforcement is paused until ${end.toLocaleTimeString()}. \`reins pause 0\` ends the pause.`;
      const notice = await policy().then(
        (context) => context.notice,
        (failure) => {
          if (failure instanceof Refusal)
            return 'The policy cannot be used. `reins validate` shows each fault in place.';
          throw failure;
        },
      );
      return { mayWrite: false, warnings: [pause, notice].filter((each) => each !== undefined) };
    },
    records: (_query, whole) => record.read(whole),
    agentNames: async () => [],
    policies: async () => [],
    policy,
    hostsOn: () => HOSTS,
    defaultTextFor: defaultText,
    async running() {
      const status = await (await DaemonClient.find(stateDir))?.call('status', {});
      return (status?.bindings ?? []).map(({ agent, adapter, route, directory, file, revision, live }) => ({
        name: agent,
        adapter,
        route,
        place: directory,
        policy: file ? `${file} (${revision.slice(0, 8)})` : 'default',
        hooks: live ? 'live' : route === 'printed' ? 'heard' : 'not_live',
      }));
    },
    stage: () => ({ directory: process.cwd(), env: environment(), startsPrograms: true }),
  };
  return { kind: 'local', enter: async (given) => (isSameSecret(given, token) ? visit : undefined) };
}
