// The slow path of every hook: it runs when the daemon did not answer, and for a standing hook's first call in a session.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { projectRoot } from '../../config/repository.ts';
import { identify } from '../../daemon/audit-entry.ts';
import { DaemonClient } from '../../daemon/client.ts';
import { type Door, readDoor, readTicket, unansweredFile } from '../../daemon/door.ts';
import { pausedUntil } from '../../daemon/pause.ts';
import { decodePayload } from '../../daemon/payload.ts';
import { placeOf } from '../../daemon/place.ts';
import { toText } from '../../diagnostics/render.ts';
import { closedOutcome, NO_OBJECTION, type Outcome } from '../../engine/decision.ts';
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';
import type { Message, Route } from '../../hosts/host.ts';
import { post } from '../../hosts/plugin-http.ts';
import { hostNamed } from '../../hosts/registry.ts';
import { isRunning } from '../../process/liveness.ts';
import { attach, type Visit, visitOf } from '../attach.ts';
import { recordDirectly } from '../direct-audit.ts';
import { refusalOf } from '../failure.ts';
import { furnish, isOutdated } from '../standing-hooks.ts';

/** What command hooks read as a denial. A plugin finds nothing on stdout, and denies too. */
const CANNOT_ANSWER = 2;
const ATTACH_MS = 20_000;
const LAUNCHER_MS = 3000;
const WAY_OUT =
  'If this goes on, ask the user to run `reins doctor`, or `reins pause 15m` to work unchecked meanwhile.';

export async function recover(
  folder: string,
  delivery: string,
  adapter: string,
  route: string,
  pauseFile: string,
): Promise<number> {
  const payload = await buffer(process.stdin);
  const known: Door = {
    version: 1,
    id: basename(folder),
    adapter: hostNamed(adapter).adapter,
    route: route as Route,
    place: placeOf({ startup: 'on_demand', endpoint: 'auto', stateDir: join(folder, '../..') }, {}),
    pauseFile,
  };
  try {
    const body = await answer(recordOf(folder, known), payload, delivery === 'unsent').catch((failure) => {
      if (!pausedUntil(pauseFile)) throw failure;
      return unchecked(adapter, payload);
    });
    await new Promise((done) => process.stdout.write(`${JSON.stringify(body)}\n`, done));
  } catch (failure) {
    console.error(troubleOf(failure));
    return CANNOT_ANSWER;
  }
  // An admission that ran out of time may still be waiting.
  process.exit(0);
}

/** The answer during a pause, when not even the payload can be read. A host may answer by the payload's shape. */
function unchecked(adapter: string, bytes: Buffer): Json {
  let payload: JsonObject = {};
  try {
    payload = asObject(JSON.parse(bytes.toString()));
  } catch {
    // Only a command hook sends what is not JSON.
  }
  return hostNamed(adapter).encode({ payload, sessionId: null, directory: '/' }, NO_OBJECTION).body;
}

interface DoorRecord {
  readonly door: Door;
  /** Why the record cannot be read. `door` is then only what the script knew, which is enough to deny a call and audit that. */
  readonly damage?: unknown;
}

function recordOf(folder: string, known: Door): DoorRecord {
  try {
    return { door: readDoor(folder) };
  } catch (damage) {
    return { door: known, damage };
  }
}

async function answer({ door, damage }: DoorRecord, payload: Buffer, mayRetry: boolean): Promise<Json> {
  const host = hostNamed(door.adapter);
  const paused = pausedUntil(door.pauseFile) !== undefined;
  const { message, overLimit } = await decodePayload(payload, door, host);

  let visit: Visit | undefined;
  let isBound = false;
  let trouble = `The daemon did not answer this call. Try it again. ${WAY_OUT}`;
  try {
    if (damage) throw damage;
    if (!door.launch && isOutdated(door)) await furnish(door);
    visit = await visitOf(door, message);
    if (overLimit) {
      trouble = `It is over the limit of ${overLimit}. Work in smaller parts.`;
    } else if (await Promise.race([reattach(visit).then(() => true), sleep(ATTACH_MS, false, { ref: false })])) {
      isBound = true;
      const reply = mayRetry ? await post(readTicket(visit.door), '/hook', payload, { agent: false }) : undefined;
      if (reply && 'body' in reply) return withNotice(JSON.parse(reply.body), visit.context.notice);
    }
  } catch (failure) {
    trouble = `${troubleOf(failure)} ${WAY_OUT}`;
  }

  const outcome = paused ? NO_OBJECTION : closedFor(message, door, visit, trouble);
  if (message.call?.tool) {
    if (visit && !door.launch && !isBound && !overLimit)
      await writeFile(unansweredFile(visit.door, visit.session), '').catch(() => {});
    const root = projectRoot(visit?.directory ?? message.directory);
    const scene = {
      agent: door.launch?.agent ?? door.adapter,
      adapter: door.adapter,
      projectRoot: root,
      instanceId: door.id,
    };
    const entry = {
      ...identify(scene, message.call),
      failure: overLimit ? 'input_too_large' : 'daemon_unavailable',
      revision: visit?.context.plan.revision,
    };
    await recordDirectly((visit?.door ?? door).place.stateDir, {
      ...entry,
      verdict: paused ? 'paused' : outcome.verdict,
    });
  }
  return host.encode(message, outcome).body;
}

/** Command hooks and plugins alike show `systemMessage` to the person. */
function withNotice(body: JsonObject, notice: string | undefined): JsonObject {
  return notice
    ? { ...body, systemMessage: [body.systemMessage, `Reins: ${notice}`].filter(Boolean).join('\n') }
    : body;
}

function closedFor({ call, proof }: Message, door: Door, visit: Visit | undefined, trouble: string): Outcome {
  if (proof === 'needed')
    return { verdict: 'blocked', reason: `Reins cannot show that its hooks are live. ${trouble}` };
  return call ? closedOutcome(visit?.context.plan, door.adapter, call, trouble) : NO_OBJECTION;
}

/** A launcher has the launch's exact environment, so it is given a moment to bind the policy again itself. */
async function reattach(visit: Visit): Promise<void> {
  const { id, launch, place } = visit.door;
  const giveUpAt = Date.now() + LAUNCHER_MS;
  while (place.startup === 'on_demand' && isRunning(launch?.launcherPid) && Date.now() < giveUpAt) {
    const daemon = await DaemonClient.find(place.stateDir);
    if ((await daemon?.call('status', {}))?.bindings.some(({ door }) => door === id)) return;
    await sleep(25);
  }
  await attach(visit);
}

function troubleOf(failure: unknown): string {
  const faults = refusalOf(failure).diagnostics.filter(({ severity }) => severity === 'error');
  return faults
    .slice(0, 3)
    .map((fault) => toText(fault))
    .join(' ');
}
