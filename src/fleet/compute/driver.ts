import type { Environment } from '../../engine/call.ts';
import type { Agent } from '../admission/index.ts';
import type { Answer, Method, Question } from '../runtime/questions.ts';
import type { Failure, logView, revisionView, View } from '../views.ts';

export interface AgentRef {
  readonly id: string;
  readonly namespaceId: string;
  /** On a Compute that has `hosts`, the one that it was given. Until then nothing has been made for it. */
  readonly host?: string;
}

/** One revision, with all that it needs to run. */
export interface Workload {
  readonly agent: AgentRef;
  readonly revision: View<typeof revisionView>;
  /** The values of its Secrets, by variable. They may reach it only as its environment. */
  readonly secrets: Environment;
  /** The variable of the Harness's own key. It is among `secrets` unless the host's operator supplies it. */
  readonly modelKeyVariable: string;
  /** Made for this Agent, and the same for as long as it lives: to sign in to its gateway, and to its Harness. */
  readonly keys: Readonly<Record<'gateway' | 'harness', string>>;
  /** The text of an aw.yaml whose agent `openclaw` is the one to run. */
  readonly policy: string;
  /** To be written once, however often they are passed. */
  readonly workspaceFiles?: Agent['initialWorkspaceFiles'];
}

export interface Observed {
  /** `ready` serves, with its hooks proven live. `failing` has ended at least once, and is not ready again. */
  readonly state: 'stopped' | 'starting' | 'ready' | 'failing';
  readonly revisionId?: string;
  /** SHA-256 of the policy that it is bound to. */
  readonly policyDigest?: string;
  readonly endpoint?: string;
  readonly restarts?: number;
  /** Why it is `failing`, or what holds it in `starting`, if the Compute knows. */
  readonly failure?: Failure;
}

export interface LogQuery {
  /** The most lines to give. */
  readonly tail: number;
  /** From an earlier answer: only what has come since. */
  readonly cursor?: string;
}

/** Trying again would not help. Its message is shown to callers, so it quotes no value. Any other error is retried. */
export class ComputeFailure extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** The back end is unreachable or throttling. It is tried again, and its message names the cause if it never answers. */
export class ComputeOutage extends Error {
  readonly code = 'COMPUTE_UNAVAILABLE';
}

/**
 * Runs Agents somewhere. What it starts outlives the control plane. A control plane may die in any call, and another
 * then makes it again, so each is safe to repeat. None waits for readiness.
 */
export interface RuntimeDriver {
  /** Names the place where its Agents run. All replicas of one store must give the same. */
  readonly site: string;
  /** Whether an Agent cannot reach what belongs to another Namespace. */
  readonly isolatesNamespaces: boolean;
  /** For a Compute of several machines. An Agent keeps the first that its deployment reaches, since its state is there. */
  readonly hosts?: {
    /** Where new Agents of the Namespace with this name go, if anywhere. */
    of(namespace: string): string | undefined;
    reach(host: string): Promise<void>;
  };

  /** Makes all that the revision needs, and leaves the one that serves alone. It is called until it is `done`. */
  prepare(workload: Workload): Promise<'done' | 'waiting'>;
  /** Makes this prepared revision the one that runs, and keeps it running. */
  activate(workload: Workload): Promise<void>;
  /** Puts the active revision under `workload.policy`, with no restart. */
  reload(workload: Workload): Promise<void>;
  /** Removes what was made for every revision but `keep`. */
  retire(agent: AgentRef, keep: string | undefined): Promise<void>;
  /** Answers once nothing of the Agent's runs. Its state and workspace stay. */
  stop(agent: AgentRef): Promise<void>;
  /** Stops it, and removes all that was made for it. */
  delete(agent: AgentRef): Promise<void>;
  status(agent: AgentRef): Promise<Observed>;
  logs(agent: AgentRef, query: LogQuery): Promise<View<typeof logView>>;
  /** One answer from each of the Agent's parts that has ever run, whether or not it runs now. */
  ask<M extends Method>(agent: AgentRef, question: Question<M>): Promise<Answer<M>[]>;
  /** Names each Agent that it finds at the start, then each whose status changes, until `signal` is aborted. */
  watch(changed: (agentId: string) => Promise<void>, signal: AbortSignal): Promise<void>;
}
