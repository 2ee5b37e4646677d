// A session on disk: a header and then an entry a line, each written before anything acts on it.
import { hash } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../config/paths.ts';
import { userFolders, type Variables } from '../../config/places.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { isRunning } from '../../process/liveness.ts';
import type { Message, Usage } from '../protocol.ts';

const VERSION = 1;
const SUFFIX = '.jsonl';

export type Status =
  'completed' | 'error_max_turns' | 'error_max_budget_usd' | 'error_max_wall_clock' | 'cancelled' | 'failed';

export interface Spending {
  readonly kind: 'usage';
  readonly provider: string;
  readonly model: string;
  readonly usage?: Usage;
  readonly cost_usd?: number;
}

/** Each is published too, as `kernel.event.KIND`. */
export type Entry =
  | { readonly kind: 'session_start'; readonly profile: string; readonly resumed: boolean }
  | { readonly kind: 'message'; readonly message: Message }
  | Spending
  | {
      readonly kind: 'decision';
      readonly call_id: string;
      readonly provider: string;
      readonly operation_name: string;
      readonly decision: 'allow' | 'deny';
      readonly decided_by: string;
      /** Present when it is not what the model gave. */
      readonly input?: object;
    }
  | { readonly kind: 'compaction'; readonly messages: readonly Message[] }
  | { readonly kind: 'hook_error'; readonly [field: string]: string }
  | { readonly kind: 'turn_end'; readonly status: Status; readonly note?: string }
  | { readonly kind: 'session_end'; readonly status: Status };

/** Where the sessions that started in a directory are kept. It is in Reins's state, which the guard protects. */
export function transcriptFolder(directory: string, env: Variables): string {
  return join(userFolders(env).state, 'transcripts', hash('sha256', directory).slice(0, 16));
}

export class Transcript {
  readonly id: string;
  /** What was there when it was opened. */
  readonly past: readonly Entry[];
  readonly #folder: string;
  /** Of the file, once this process holds it. */
  #descriptor: number | undefined;
  /** Of its whole lines. */
  #size = 0;

  /** Nothing is written until there is an entry. */
  constructor(folder: string, id: string, past: readonly Entry[] = []) {
    this.id = id;
    this.past = past;
    this.#folder = folder;
  }

  /** The session with this id, or else the latest. Throws a Refusal if there is none that can go on. */
  static resume(folder: string, wanted?: string): Transcript {
    const ids = (statOf(folder) ? readdirSync(folder) : [])
      .filter((name) => name.endsWith(SUFFIX))
      .map((name) => ({ id: name.slice(0, -SUFFIX.length), at: statOf(join(folder, name))?.mtimeMs ?? 0 }))
      .sort((one, other) => other.at - one.at)
      .map(({ id }) => id);
    const id = ids.find((each) => wanted === undefined || each === wanted);
    if (!id) {
      const latest = ids.length > 0 ? `The latest are: ${ids.slice(0, 5).join(', ')}.` : 'None has started here.';
      throw new Refusal(error('unknown_session', `There is no such session of this folder. ${latest}`));
    }
    const holder = join(folder, `${id}.pid`);
    if (statOf(holder) && isRunning(Number(readFileSync(holder, 'utf8')) || undefined)) {
      const remedy = 'End that one first. If there is none, delete this file.';
      throw new Refusal(error('session_in_use', 'That session is open in another process.', { file: holder, remedy }));
    }
    const transcript = new Transcript(folder, id, readEntries(join(folder, id + SUFFIX)));
    transcript.#hold();
    return transcript;
  }

  /** For a sub-agent. It lies in a folder named after this one. */
  child(id: string): Transcript {
    return new Transcript(join(this.#folder, this.id), id);
  }

  /** A line that cannot be written whole, as on a full disk, is taken back. */
  append(entry: Entry): void {
    const descriptor = this.#descriptor ?? this.#hold();
    const header = this.#size === 0 ? `${JSON.stringify({ reins_transcript: VERSION })}\n` : '';
    const bytes = Buffer.from(`${header}${JSON.stringify({ at: new Date().toISOString(), ...entry })}\n`);
    try {
      appendFileSync(descriptor, bytes);
    } catch (failure) {
      ftruncateSync(descriptor, this.#size);
      throw Object.assign(failure as Error, { path: join(this.#folder, this.id + SUFFIX) });
    }
    this.#size += bytes.length;
  }

  close(): void {
    if (this.#descriptor === undefined) return;
    closeSync(this.#descriptor);
    this.#descriptor = undefined;
    rmSync(join(this.#folder, `${this.id}.pid`), { force: true });
  }

  #hold(): number {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, `${this.id}.pid`), String(process.pid), { mode: 0o600 });
    this.#descriptor = openSync(join(this.#folder, this.id + SUFFIX), 'a', 0o600);
    this.#size = fstatSync(this.#descriptor).size;
    return this.#descriptor;
  }
}

/** A last line that a crash cut short is removed, so that the next entry starts a line of its own. */
function readEntries(file: string): Entry[] {
  const bytes = readFileSync(file);
  const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
  const [header, ...entries] = whole
    .toString()
    .split('\n')
    .slice(0, -1)
    .map((line, at) => {
      try {
        return Object(JSON.parse(line));
      } catch {
        const start = { line: at + 1, column: 1 };
        throw new Refusal(
          error('transcript_damaged', 'This line is not JSON.', { file, range: { start, end: start } }),
        );
      }
    });
  if (header?.reins_transcript !== VERSION) {
    throw new Refusal(error('transcript_version', 'This is not a transcript, or is from a newer Reins.', { file }));
  }
  if (whole.length < bytes.length) truncateSync(file, whole.length);
  return entries;
}
