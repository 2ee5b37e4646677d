import type { Function as FunctionNode } from 'unbash';
import type { Environment } from '../../../engine/call.ts';
import { isWithin } from '../../../engine/paths.ts';
import { type Access, type CommandFact, type QueryFact, REMOTE_HOME } from '../facts/facts.ts';
import { covers, resolvePath } from '../facts/paths.ts';
import type { Recorder } from '../facts/recorder.ts';
import { DOWNLOADED, hasGlob, UNKNOWN } from '../facts/text.ts';
import { Variables } from './variables.ts';

export interface Host {
  readonly name: string;
  /** Only for a throwaway container, whose other files do not matter: folders of this machine, and named volumes. */
  readonly mounts?: readonly { readonly inside: string; readonly outside: string | undefined }[];
}

interface TouchDetails {
  readonly recursive?: boolean;
  readonly counterpart?: string | undefined;
}

/** Whether a file's name stands for the standard input. */
export function isInput(given: string): boolean {
  return given === '-' || given === '/dev/stdin' || given === '/dev/fd/0';
}

/** A download that is held against a checksum or a signature is one that somebody has vouched for. */
function verifies({ program, args }: CommandFact): boolean {
  if (/^(?:sha\d*|b2|md5)sum$/.test(program)) return args.some((arg) => /^(?:--check|-[a-z]*c[a-z]*)$/.test(arg));
  return (
    /^(?:gpgv|minisign|signify)$/.test(program) ||
    args.some((arg) => /^(?:--verify|verify-blob)$/.test(arg) && program !== 'git')
  );
}

const MOST_FOLDERS = 8;

/** The state of one shell or program as the analysis follows it. */
export class Shell {
  readonly recorder: Recorder;
  cwd: string;
  /** Where else it may be, after branches that ended in different folders. */
  elsewhere: readonly string[];
  variables: Variables;
  host: Host | undefined;
  /** The program whose doing the next facts are. */
  command: CommandFact | undefined;
  /** `$1` and on. Absent when they are not known. */
  positional: readonly string[] | undefined;
  /** What `pushd` left, as a linked list that children can share. */
  stack: { readonly cwd: string; readonly below: Shell['stack'] } | undefined;
  /** `$_` */
  lastArgument: string;
  readonly functions: Map<string, FunctionNode['body']>;
  readonly aliases: Map<string, string>;
  /** The functions and aliases being followed, which are not entered again. */
  active: readonly string[];
  /** The variables that end with the function or the builtin being followed. */
  locals: Set<string> | undefined;
  /** How many times the loops around this point repeat it. */
  repeats: number;

  constructor(recorder: Recorder, cwd: string, variables: Variables, parent?: Shell) {
    this.recorder = recorder;
    this.cwd = cwd;
    this.elsewhere = parent?.elsewhere ?? [];
    this.variables = variables;
    this.host = parent?.host;
    this.command = parent?.command;
    this.positional = parent?.positional;
    this.stack = parent?.stack;
    this.lastArgument = parent?.lastArgument ?? UNKNOWN;
    this.functions = parent?.functions ?? new Map();
    this.aliases = parent?.aliases ?? new Map();
    this.active = parent?.active ?? [];
    this.locals = parent?.locals;
    this.repeats = parent?.repeats ?? 1;
  }

  /** A subshell, or with `newProcess` a program that this shell starts. */
  fork(newProcess = false): Shell {
    return new Shell(this.recorder, this.cwd, new Variables(this.variables, newProcess), this);
  }

  /** Goes on from where a fork that stood for this same shell, such as a function's, left off. */
  resumeFrom({ folders, stack, variables, locals }: Shell): void {
    this.folders = folders;
    this.stack = stack;
    this.variables.adopt(variables, locals);
  }

  /** A fresh process on another host. */
  at(host: Host, cwd: string, env: Environment = {}): Shell {
    const remote = new Shell(this.recorder, cwd, new Variables({}));
    for (const [name, value] of Object.entries({ HOME: REMOTE_HOME, ...env }))
      remote.variables.set(name, [value], true);
    return Object.assign(remote, { host, command: this.command, repeats: this.repeats });
  }

  /** Every folder that it may be in. Too many to follow count as one that is not known. */
  get folders(): readonly string[] {
    return [this.cwd, ...this.elsewhere];
  }

  set folders(folders: readonly string[]) {
    const [cwd = this.cwd, ...others] = new Set(folders);
    this.cwd = cwd;
    this.elsewhere = others.length < MOST_FOLDERS ? others : [UNKNOWN];
  }

  get home(): string {
    return this.variables.get('HOME')?.[0] ?? this.recorder.surroundings.home;
  }

  resolve(path: string): string {
    this.recorder.spend(this.cwd.length + path.length);
    return resolvePath(this.cwd, path);
  }

  /** Records an access to a path as a program was given it. */
  touch(access: Access, given: string, details: TouchDetails = {}): void {
    if (given === '' || given === '-') return;
    const path = this.#physical(given);
    // Removing a link leaves its target alone, unless the path goes on past it.
    const followLast = (access !== 'delete' && access !== 'move') || /\/\.?$/.test(given);
    const recursive = details.recursive ?? false;
    const counterpart = details.counterpart === undefined ? undefined : this.resolve(details.counterpart);
    const add = (at: string, host?: string) =>
      this.recorder.addFile({ access, path: at, recursive, counterpart, host, by: this.command }, followLast);
    if (!this.host?.mounts) add(path, this.host?.name);
    for (const { inside, outside } of this.host?.mounts ?? []) {
      this.recorder.spend(path.length + inside.length);
      const within = isWithin(path, inside);
      if (!within && !(recursive && covers(path, inside))) continue;
      if (outside === undefined) add(path, this.host?.name);
      else add(within ? resolvePath(outside, `./${path.slice(inside.length)}`) : outside);
    }
  }

  /** For a program, unlike for `cd`, `link/..` is the folder above the link's target. */
  #physical(given: string): string {
    const up = this.host ? -1 : `/${given}/`.indexOf('/../');
    const start = up < 0 ? '' : this.resolve(given.slice(0, up) || '.');
    return start[0] === '/'
      ? resolvePath(this.recorder.surroundings.links.real(start), given.slice(up))
      : this.resolve(given);
  }

  /** The files that a glob matches now, or else the word as it is. */
  matches(given: string): string[] {
    const found = hasGlob(given) && !this.host ? this.recorder.globs.expand(this.resolve(given)) : [];
    return found.length > 0 ? found : [given];
  }

  /** Remembers what a file will hold, in case the same call goes on to run it. A saved download is just a file. */
  remember(given: string, content: string, append = false): void {
    const { contents, pipes } = this.recorder;
    pipes.get(given)?.(content);
    if (given.startsWith('/dev/')) return;
    const path = this.resolve(given);
    contents.set(path, (append ? `${contents.get(path) ?? ''}\n` : '') + content);
  }

  /** What a file holds, if this same call wrote it. */
  contentOf(given: string, stdin?: string): string {
    if (isInput(given)) return stdin ?? UNKNOWN;
    const content = this.recorder.contents.get(this.resolve(given)) ?? UNKNOWN;
    this.recorder.spend(content.length);
    if (!content.includes(DOWNLOADED)) return content;
    const { commands } = this.recorder.facts;
    this.recorder.spend(commands.length);
    return commands.some(verifies) ? content.replaceAll(DOWNLOADED, UNKNOWN) : content;
  }

  query(language: QueryFact['language'], text: string, database: string): void {
    this.recorder.spend(text.length);
    this.recorder.facts.queries.push({ language, text, database, by: this.command });
  }

  runDownload(): void {
    this.recorder.facts.downloadsRun.push({ by: this.command });
  }
}
