import { dirname, join, resolve } from 'node:path';
import { awKind, type BuiltinConfigs } from './aw/kind.ts';
import { ancestors, isPresent, realPath } from './paths.ts';
import { userFolders, type Variables } from './places.ts';
import { type Review, readNamed, reviewFile } from './trust/review.ts';

const POLICY_NAME = 'aw.yaml';

export interface PolicyQuery {
  /** The file that the user named. A relative path starts at `directory`. */
  readonly config?: string;
  /** Where the agent starts. It need not exist. */
  readonly directory: string;
  readonly env: Variables;
  /** Lets a change that only adds blocking rules go without approval. */
  readonly builtins?: BuiltinConfigs;
}

export type PolicyChoice = {
  /** Every path where a launch from this directory looks for a policy, whether or not one is there. */
  readonly candidates: readonly string[];
} & (
  | ({ readonly origin: 'named' | 'project' | 'user'; readonly file: string } & Review)
  | {
      readonly origin: 'default';
      readonly file?: undefined;
      readonly bytes?: undefined;
      readonly scripts: readonly string[];
      readonly trust: { readonly trusted: true };
    }
);

const userFileOf = (env: Variables) => join(userFolders(env).config, POLICY_NAME);

/** Where a launch from this directory looks for a policy, in order. */
export function policyCandidates(directory: string, env: Variables): string[] {
  return [...new Set([...ancestors(directory).map((folder) => join(folder, POLICY_NAME)), userFileOf(env)])];
}

/**
 * The policy that applies: the named file, else the nearest aw.yaml, else the user's own, else the default.
 * `passOver` lists found files to leave out. Throws a Refusal if a named file or the record of trust is unreadable.
 */
export function choosePolicy(query: PolicyQuery, passOver: readonly string[] = []): PolicyChoice {
  const directory = realPath(resolve(query.directory));
  const candidates = policyCandidates(directory, query.env);
  const kind = awKind(query.builtins);
  if (query.config !== undefined) {
    const file = resolve(directory, query.config);
    return { origin: 'named', file, candidates, ...readNamed(file, kind, directory), trust: { trusted: true } };
  }
  // To pass over a link that leads nowhere would silently give another policy.
  const file = candidates.find((candidate) => !passOver.includes(candidate) && isPresent(candidate));
  if (file === undefined) return { origin: 'default', candidates, scripts: [], trust: { trusted: true } };
  const review = reviewFile(file, kind, { directory, env: query.env });
  return { origin: file === userFileOf(query.env) ? 'user' : 'project', file, candidates, ...review };
}

/** Approves an AW document and its scripts as they are now. Throws a Refusal if it is not valid. */
export function trustFile(file: string, env: Variables, builtins?: BuiltinConfigs): { scripts: readonly string[] } {
  const path = resolve(file);
  const { trust, scripts } = reviewFile(path, awKind(builtins), { directory: dirname(path), env });
  if (!trust.trusted) trust.approve();
  return { scripts };
}
