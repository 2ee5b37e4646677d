import { isObject } from '../engine/json.ts';
import { limitPassed } from '../engine/json-limits.ts';
import { FORMATS } from './files.ts';
import type { RecordedCall, RecordReader } from './format.ts';
import { linesOf } from './lines.ts';

/** In characters. Whatever a shorter line holds is cheap to parse, and too shallow to overflow a stack. */
const LARGE_LINE = 4096;

export interface PlacedCall extends RecordedCall {
  readonly file: string;
  /** Counts from 1. */
  readonly line: number;
}

/** Reads transcripts a line at a time, and keeps count of what it could not read. */
export class TranscriptReader {
  bytes = 0;
  /** Not JSON, cut off, too long, or a call that lacks its parts. */
  unreadableLines = 0;
  /** Those that could not be read to their end, and those that no known host wrote. */
  readonly unreadableFiles: string[] = [];
  readonly #onProgress: () => void;

  /** `onProgress` is called as the bytes come in, whether or not they hold a call. */
  constructor(onProgress: () => void = () => {}) {
    this.#onProgress = onProgress;
  }

  async *callsIn(file: string): AsyncGenerator<PlacedCall> {
    let read: RecordReader | undefined;
    let line = 0;
    let isEmpty = true;
    const callsOn = (text: string | undefined): RecordedCall[] => {
      // Trimming also takes off a BOM.
      const json = text?.trim();
      if (json === '') return [];
      isEmpty = false;
      try {
        if (json && json.length > LARGE_LINE && limitPassed(json)) throw new Error('It is too deep or too wide.');
        const record: unknown = JSON.parse(json ?? '');
        if (!isObject(record)) throw new Error('A record is an object.');
        read ??= FORMATS.find((format) => format.recognizes(record))?.reader();
        return read?.(record) ?? [];
      } catch {
        this.unreadableLines++;
        return [];
      }
    };
    const onBytes = (count: number) => {
      this.bytes += count;
      this.#onProgress();
    };

    try {
      for await (const batch of linesOf(file, onBytes)) {
        for (const text of batch) {
          line++;
          for (const call of callsOn(text)) yield { ...call, file, line };
        }
      }
      if (!read && !isEmpty) this.unreadableFiles.push(file);
    } catch {
      this.unreadableFiles.push(file);
    }
  }
}
