// Answers the control plane's questions, where the Agent runs.
import { hasStore } from '../../audit/database.ts';
import { AuditReader } from '../../audit/reader.ts';
import { DaemonClient } from '../../daemon/client.ts';
import { readLog } from './log.ts';
import { type Place, reloadPolicy } from './place.ts';
import type { Answer, Inside, Method, Question } from './questions.ts';
import { standingOf } from './standing.ts';

export function answer<M extends Method>(place: Place, { method, args }: Question<M>): Promise<Answer<M>> {
  return (insideOf(place)[method] as (given: typeof args) => Promise<Answer<M>>)(args);
}

function insideOf(place: Place): Inside {
  const stateDir = place.folder.daemonState;
  const blocks = async () => (await (await DaemonClient.find(stateDir))?.call('blocks', {})) ?? [];
  return {
    status: () => standingOf(place.folder),
    reload: ({ revisionId, policy }) => reloadPolicy(place, revisionId, policy).then(() => null),
    async audit({ filter, last }) {
      if (!hasStore(stateDir)) return [];
      const reader = new AuditReader(stateDir);
      try {
        return [...reader.rows(filter, reader.idBeforeNewest(filter, last))].slice(-last);
      } finally {
        reader.close();
      }
    },
    logs: (query) => readLog(place.folder.log, query),
    blocks,
    async allow(grant) {
      const isKnown = (await blocks()).some(({ id }) => id === grant.id);
      if (isKnown) await DaemonClient.of(stateDir)?.call('allow', grant);
      return isKnown;
    },
  };
}
