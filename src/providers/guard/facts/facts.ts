import type { FileAccess } from '../../../engine/call.ts';
import { SOME } from './text.ts';

/** What a call would do. Its strings may hold the marks of text.ts; `shown` makes them readable. */
export interface Facts {
  /** Every program that would run. A wrapper is listed, and so is the program behind it. */
  readonly commands: CommandFact[];
  readonly files: FileFact[];
  readonly queries: QueryFact[];
  /** Shells and interpreters that would run code straight from the network. */
  readonly downloadsRun: { readonly by: CommandFact | undefined }[];
  /** Where the analysis fell short: part of the text did not parse, or it passed a limit. */
  readonly gaps: Set<'syntax' | 'limit'>;
}

export interface CommandFact {
  /** Without its folder, in lower case. */
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** Another machine or a container. Absent for this machine. */
  readonly host: string | undefined;
}

/** `send` is to another machine; `copy` and `move` name the source; `format` makes a file system or partition table. */
export type Access = FileAccess['access'] | 'send' | 'copy' | 'move' | 'format';

export interface FileFact {
  readonly access: Access;
  /** Absolute, unless it starts with UNKNOWN. It may be a glob. */
  readonly path: string;
  /** `path`, with the links on this machine followed. */
  readonly real: string;
  /** The glob that matched it, for a file that was found on the disk. */
  readonly glob: string | undefined;
  /** It takes in all that lies below. */
  readonly recursive: boolean;
  /** The other end of a copy: where a write's content comes from, or where a copy goes. */
  readonly counterpart: string | undefined;
  readonly host: string | undefined;
  /** Absent for a host's own file tool. */
  readonly by: CommandFact | undefined;
}

export interface QueryFact {
  readonly language: 'sql' | 'mongo' | 'redis';
  readonly text: string;
  /** Its name, address or file, without any password. */
  readonly database: string;
  readonly by: CommandFact | undefined;
}

/** Stand-ins for folders on another host, whose real names are not known. */
export const REMOTE_HOME = `/home/${SOME}`;
export const CONTAINER_WORKDIR = `/${SOME}`;
