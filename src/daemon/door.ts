// A door is one way in for hooks: an owner-only folder with the scripts that they run and the ticket that they show.
// A launch has its own, for as long as it lasts. Printed and installed hooks have standing ones, which serve many sessions.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { Adapter } from '../engine/vocabulary.ts';
import type { Route } from '../hosts/host.ts';
import type { Ticket } from '../hosts/plugin-protocol.ts';
import { MARKS } from '../hosts/preload.ts';
import { writePrivately } from '../process/files.ts';
import { ENTRY_FILE, packageFile } from '../process/installation.ts';
import { isRunning } from '../process/liveness.ts';
import { quoteForShell } from '../process/quote.ts';
import { reservePause } from './pause.ts';
import type { DaemonPlace } from './place.ts';
import type { PolicySource } from './policy-source.ts';

/** Holds no environment. */
export interface Door {
  readonly version: 1;
  readonly id: string;
  readonly adapter: Adapter;
  readonly route: Route;
  readonly place: DaemonPlace;
  readonly pauseFile: string;
  /** Without one, each session takes the policy of the directory where it starts. */
  readonly policy?: PolicySource;
  readonly launch?: {
    readonly agent: string;
    readonly directory: string;
    readonly launcherPid: number;
    readonly agentPid?: number;
    /** Whether the hooks report `model.before_request`, which cannot be changed once the agent runs. */
    readonly observesModel: boolean;
    readonly protects?: readonly string[];
  };
}

type DoorName = Pick<Door, 'id' | 'place'>;

export function doorFolder({ id, place }: DoorName): string {
  return join(place.stateDir, 'doors', id);
}

export function saveDoor(door: Door): void {
  writePrivately(join(doorFolder(door), 'door.json'), JSON.stringify(door));
}

/** Makes the door, or brings its scripts up to date with this installation. `files` are the host's own, by relative path. */
export function buildDoor(door: Door, files: Readonly<Record<string, string>> = {}): void {
  const all = {
    ...files,
    // bash would read the comments on every call.
    relay: readFileSync(packageFile('dist/assets/daemon/relay.sh'), 'utf8').replace(/^ *(#.*\n)?/gm, ''),
    recover: recoveryScript(door),
  };
  for (const [name, text] of Object.entries(all)) {
    const file = join(doorFolder(door), name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writePrivately(file, text);
  }
  saveDoor(door);
  reservePause(door.pauseFile);
}

/** It finds Reins again after an upgrade has moved it or Node. */
function recoveryScript(door: Door): string {
  const [node, entry] = [process.execPath, ENTRY_FILE].map(quoteForShell);
  // A call must be answered even if the door's record is damaged, so the script itself says what that needs.
  const args = `${quoteForShell(doorFolder(door))} "$1" ${door.adapter} ${door.route} ${quoteForShell(door.pauseFile)}`;
  return `# Run by a hook that the daemon did not answer: "$1" is unsent or sent, and the payload is on stdin.
node=${node}
[ -x "$node" ] || node=node
[ -f ${entry} ] && exec "$node" ${entry} recover ${args}
exec reins recover ${args}
`;
}

export function readDoor(folder: string): Door {
  try {
    const door = JSON.parse(readFileSync(join(folder, 'door.json'), 'utf8'));
    const texts = [door.id, door.adapter, door.route, door.pauseFile, door.place.stateDir, door.place.endpoint];
    if (door.version === 1 && texts.every((text) => typeof text === 'string')) return door;
  } catch {
    // Missing and damaged have the same remedy as too new.
  }
  throw new Refusal(
    error('door_unreadable', 'The record of these hooks is missing, damaged or from a newer Reins.', {
      file: folder,
      remedy: 'Start the agent again with `reins run`, or repeat `reins install` or `reins hook`.',
    }),
  );
}

/** The doors that can be read. */
export function doorsIn(stateDir: string): Door[] {
  const parent = join(stateDir, 'doors');
  return (existsSync(parent) ? readdirSync(parent) : []).flatMap((id) => {
    try {
      return readDoor(join(parent, id));
    } catch {
      return [];
    }
  });
}

/** An agent whose launcher was killed stays under its policy for as long as it runs. */
export function isAbandoned({ launch }: Door): boolean {
  return launch !== undefined && !isRunning(launch.launcherPid) && !isRunning(launch.agentPid);
}

export function removeDoor(door: DoorName): void {
  // The daemon may be writing a ticket there.
  rmSync(doorFolder(door), { recursive: true, force: true, maxRetries: 3 });
}

export function writeTicket(door: DoorName, ticket: Ticket, port: number): void {
  const { callerSecret, daemonSecret, deadlineMs } = ticket;
  writePrivately(
    join(doorFolder(door), 'ticket'),
    `1 ${port} ${callerSecret} ${daemonSecret} ${Math.ceil(deadlineMs / 1000)}\n`,
  );
  writePrivately(join(doorFolder(door), 'ticket.json'), JSON.stringify({ version: 1, ...ticket }));
}

export function readTicket(door: DoorName): Ticket {
  return JSON.parse(readFileSync(join(doorFolder(door), 'ticket.json'), 'utf8'));
}

/** Exists once a launch's hooks have shown that they run. */
export function proofFile(door: DoorName): string {
  return join(doorFolder(door), MARKS.live);
}

export function sessionsFolder(door: DoorName): string {
  return join(doorFolder(door), 'sessions');
}

/** Where this session started: `current`, if this is the first that is heard of it. */
export function startingDirectory(door: DoorName, session: string, current: string): string {
  const file = join(sessionsFolder(door), hash('sha256', session));
  const directory = existsSync(file) ? readSession(file) : current;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Written again each time, so that its age tells when the session was last seen.
  writePrivately(file, JSON.stringify({ version: 1, directory }));
  return directory;
}

/** The directory decides the policy, so it is never guessed. */
function readSession(file: string): string {
  try {
    const { version, directory } = JSON.parse(readFileSync(file, 'utf8'));
    if (version === 1 && isAbsolute(directory)) return directory;
  } catch {
    // Damaged has the same remedy as too new.
  }
  throw new Refusal(
    error('session_unreadable', 'The record of where this session started is damaged, or from a newer Reins.', {
      file,
      remedy: 'Delete it, and the session will take the policy of the folder that it is in now.',
    }),
  );
}

/** Exists from a call of this standing session that no daemon answered, until one binds the session again. */
export function unansweredFile(door: DoorName, session: string): string {
  return join(sessionsFolder(door), `${hash('sha256', session)}.unanswered`);
}

/** What tells a door's bindings apart. A launch has only one. */
export function sessionKey(door: Door, message: { sessionId: string | null; directory: string }): string {
  return door.launch ? '' : (message.sessionId ?? message.directory);
}
