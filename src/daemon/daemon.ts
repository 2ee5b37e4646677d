import { existsSync, rmSync } from 'node:fs';
import { AuditWriter } from '../audit/writer.ts';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { attempt } from '../process/attempt.ts';
import { installedVersion } from '../process/installation.ts';
import { isSameSecret } from '../process/secret.ts';
import { loadMaskKey } from '../providers/redact/key.ts';
import { Binding } from './binding.ts';
import type { Control } from './control.ts';
import { doorFolder, proofFile, readDoor, saveDoor, unansweredFile } from './door.ts';
import { Grants } from './grants.ts';
import { type Address, OpenDoor, type Reply } from './open-door.ts';
import { logFault } from './own-fault.ts';
import type { DaemonPlace } from './place.ts';
import { planOf } from './policy-source.ts';
import { checkReloadable } from './reloadable.ts';
import { type Services, Session } from './session.ts';
import { setJournalAside, watchStore } from './store-watch.ts';

type Args<Method extends keyof Control> = Parameters<Control[Method]>[0];

/** The doors and bindings of one state folder. It knows nothing of sockets. */
export class Daemon implements Omit<Control, 'stop'> {
  readonly doors = new Map<string, OpenDoor>();
  lastUsedAt = Date.now();
  readonly #place: DaemonPlace;
  readonly #address: Address;
  readonly #services: Services;
  readonly #maskKey: string;
  readonly #startedAt = Date.now();
  readonly #version = installedVersion();
  readonly #hasStore: () => boolean;
  readonly #stop: () => void;

  /** `stop` is called when this daemon can no longer serve, and a new one could. */
  constructor(place: DaemonPlace, address: Address, stop: () => void) {
    this.#place = place;
    this.#address = address;
    setJournalAside(place.stateDir);
    this.#services = { audit: new AuditWriter(place.stateDir), grants: new Grants() };
    this.#hasStore = watchStore(place.stateDir);
    this.#stop = stop;
    this.#maskKey = loadMaskKey(place.stateDir);
  }

  doorOpenedBy(callerSecret: string): OpenDoor | undefined {
    const open = this.doors.get(callerSecret.slice(0, callerSecret.indexOf('.')));
    return open && isSameSecret(callerSecret, open.callerSecret) ? open : undefined;
  }

  /** Never throws. A hook that is refused takes its closed path. */
  async answer(open: OpenDoor, payload: Buffer, startedAt: number): Promise<Reply> {
    this.lastUsedAt = Date.now();
    try {
      if (this.#hasStore()) return await open.answer(payload, startedAt, this.doors.values());
      this.#stop();
      setJournalAside(this.#place.stateDir);
      return { status: 'unbound' };
    } catch (failure) {
      if (!(failure instanceof Refusal)) logFault(failure);
      return { status: 'refused' };
    }
  }

  status() {
    const bindings = [...this.doors.values()].flatMap(({ door, sessions }) =>
      [...sessions].map(([session, { binding, live }]) => ({
        door: door.id,
        session,
        agent: binding.scene.agent,
        adapter: door.adapter,
        route: door.route,
        directory: binding.scene.directory,
        origin: binding.request.policy.origin,
        file: binding.request.policy.file,
        revision: binding.engine.plan.revision,
        live,
      })),
    );
    return { pid: process.pid, version: this.#version, startedAt: this.#startedAt, bindings };
  }

  async bind(args: Args<'bind'>): Promise<readonly Diagnostic[]> {
    const { door: id, session: key, directory, policy, env } = args;
    this.lastUsedAt = Date.now();
    const door = readDoor(doorFolder({ id, place: this.#place }));
    const open = this.doors.get(id) ?? new OpenDoor(door);
    open.door = door;
    this.doors.set(id, open);
    let session = open.sessions.get(key);
    if (!session) {
      const binding = await Binding.admit({
        host: open.host,
        capabilities: capabilitiesOf(open.host, door.route),
        agent: door.launch?.agent,
        protects: door.launch?.protects,
        instanceId: id,
        maskKey: this.#maskKey,
        policy,
        directory,
        env,
      });
      await this.#dropUnless(this.doors.get(id) === open, binding);
      // A reload that found no binding here has put its policy on the door's record.
      const onRecord = attempt(() => readDoor(doorFolder(door)).policy) ?? policy;
      if (onRecord.text !== policy.text) return binding.close().then(() => this.bind({ ...args, policy: onRecord }));
      // Hooks that run side by side may each have asked for this session while admission ran.
      session = open.sessions.get(key) ?? new Session(binding, this.#services, door.pauseFile);
      open.sessions.set(key, session);
      if (session.binding !== binding) await binding.close();
      else if (existsSync(door.launch ? proofFile(door) : unansweredFile(door, key))) {
        session.reportGap(door.launch ? 'daemon_restarted' : 'calls_unanswered');
        rmSync(unansweredFile(door, key), { force: true });
      }
      session.binding.warm();
    }
    open.issueTicket(this.#address);
    return session.binding.warnings;
  }

  async rebind({ door: id, session: key, policy }: Args<'rebind'>) {
    const { open, session } = this.#find(id, key);
    const loaded = planOf(policy);
    const { request } = session.binding;
    checkReloadable({ ...open.door, place: this.#place }, loaded, request.env);
    const binding = await Binding.admit({ ...request, policy }, loaded);
    await this.#dropUnless(this.doors.get(id)?.sessions.get(key) === session, binding);
    const { scene, engine } = binding;
    try {
      const entry = { agent: scene.agent, adapter: scene.adapter, project: scene.projectRoot, launch: id };
      this.#services.audit.append({
        ...entry,
        event: 'reins.reload',
        verdict: 'allowed',
        revision: engine.plan.revision,
      });
      if (open.door.policy) saveDoor({ ...readDoor(doorFolder(open.door)), policy });
    } catch (failure) {
      await binding.close();
      throw failure;
    }
    const previous = session.binding;
    session.binding = binding;
    binding.warm();
    open.issueTicket(this.#address);
    await previous.close();
    return binding.warnings;
  }

  announce({ door, event, native }: Args<'announce'>) {
    const reason = typeof native.reason === 'string' ? native.reason : undefined;
    return this.#find(door, '').session.announce(event, native, null, reason);
  }

  watch({ door }: Args<'watch'>) {
    return this.#find(door, '').open.mustStop;
  }

  async release({ door: id, session: only }: Args<'release'>) {
    const open = this.doors.get(id);
    if (!open) return;
    if (only === undefined) this.doors.delete(id);
    const ended = [...open.sessions].filter(([key]) => only === undefined || key === only);
    for (const [key] of ended) open.sessions.delete(key);
    await Promise.all(ended.map(([, { binding }]) => binding.close()));
  }

  blocks() {
    return this.#services.grants.recent();
  }

  allow({ id, scope }: Args<'allow'>): void {
    const { audit, grants } = this.#services;
    grants.allow(id, scope, ({ agent, project, session, tool, blocks }) => {
      const steps = JSON.stringify([{ id: scope, provider: 'person', status: 'ok', micros: 0 }]);
      audit.append({
        event: 'reins.allow',
        verdict: 'allowed',
        agent,
        project,
        session,
        tool,
        rule: blocks[0]?.reasonCode,
        steps,
      });
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.doors.keys()].map((door) => this.release({ door })));
    this.#services.audit.close();
  }

  #find(id: string, key: string): { open: OpenDoor; session: Session } {
    const open = this.doors.get(id);
    const session = open?.sessions.get(key);
    if (open && session) return { open, session };
    throw notBound();
  }

  /** An agent may end while its policy is being admitted, and nothing would close its providers after that. */
  async #dropUnless(stillServed: boolean, binding: Binding): Promise<void> {
    if (stillServed) return;
    await binding.close();
    throw notBound();
  }
}

const notBound = () => new Refusal(error('not_bound', 'The daemon no longer serves that agent.'));
