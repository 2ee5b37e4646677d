// Applies a manifest to an empty store that is then thrown away, so that it is admitted just as a control plane would.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../../diagnostics/diagnostic.ts';
import type { Installation } from '../../admission/index.ts';
import { apply } from '../../api/apply.ts';
import { ApiFailure, checked } from '../../api/failure.ts';
import { type Manifest, manifestSchema } from '../../manifest.ts';
import { workloadOf } from '../../reconcile/pass.ts';
import { made } from '../../store/records.ts';
import { Store } from '../../store/store.ts';
import { Vault } from '../../store/vault.ts';
import type { RuntimeDriver } from '../driver.ts';
import type { Rendered } from './render.ts';

/** Its Agents, by name. One that is stopped is admitted too, since it keeps its objects. Throws a Refusal. */
export async function rehearse(manifest: Manifest, installation: Installation): Promise<Rendered[]> {
  const entries = Object.entries(manifest.agents ?? {}).sort(([one], [other]) => (one < other ? -1 : 1));
  const agents = Object.fromEntries(entries.map(([name, { state: _any, ...agent }]) => [name, agent]));
  const folder = mkdtempSync(join(tmpdir(), 'reins-render-'));
  const store = await Store.open(join(folder, 'fleet.db'));
  const vault = new Vault(randomBytes(32));
  try {
    return await store.change(async (db) => {
      const { namespaceId } = await apply({
        // An apply only stores what is wanted, and calls no driver.
        ...{ db, vault, installation, driver: {} as RuntimeDriver, report() {} },
        key: { ...made('key'), name: 'render', access: 'write', hash: '' },
        ...{ requestId: '', namespaceId: '', id: '', part: '', query: {}, isDryRun: true },
        body: checked(manifestSchema, { ...manifest, agents }),
      });
      const rendered: Rendered[] = [];
      for (const [name, { state }] of entries) {
        const agent = await db.named('agent', namespaceId, name);
        if (!agent?.pending) throw new Error('An apply deploys each new Agent.');
        const workload = await workloadOf({ store: db, vault }, agent, agent.pending);
        rendered.push({ name, isStopped: state === 'stopped', workload });
      }
      return rendered;
    });
  } catch (failure) {
    throw failure instanceof ApiFailure ? new Refusal(...failure.faults) : failure;
  } finally {
    await store.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
