// From a trusted agent.hcl to a conversation that is ready to run.
import type { AgentFile, Distribution, TrustedAgentFile } from '../config/agent/model.ts';
import { type Diagnostic, error, Refusal } from '../diagnostics/diagnostic.ts';
import { NO_TELEMETRY, openTelemetry } from '../telemetry/telemetry.ts';
import { type Assembled, assemble } from './assemble.ts';
import { openBuiltin } from './builtins/index.ts';
import { Conversation, rootPersona } from './conversation.ts';
import { governedAt } from './governor.ts';
import type { Assembly } from './kernel.ts';
import { LoadedProvider } from './providers/loaded.ts';
import { Services } from './providers/services.ts';
import { newId } from './session/session.ts';
import { Transcript, transcriptFolder } from './session/transcript.ts';

const TERMINAL = 'builtin/terminal';

export interface BootRequest {
  readonly directory: string;
  /** The folder of the door through which the daemon is asked. */
  readonly door: string;
  readonly profile?: string;
  /** A session's id, or `true` for the latest. */
  readonly resume?: string | true;
  readonly prompt?: string;
  /** For when the frontend would be the terminal and there is none. */
  promptWithoutTerminal(): Promise<string | undefined>;
}

export interface Booted {
  readonly conversation: Conversation;
  /** Whether it works on one prompt, with no one there. */
  readonly headless: boolean;
  readonly warnings: readonly Diagnostic[];
  close(): Promise<void>;
}

/** Calls no model. Throws a Refusal, having stopped all that it started. */
export async function boot({ agent, distribution }: TrustedAgentFile, request: BootRequest): Promise<Booted> {
  const { directory, resume } = request;
  const services = new Services(agent.settings, await telemetryOf(agent));
  let assembled: Assembled | undefined;
  let transcript: Transcript | undefined;
  let terminal: LoadedProvider | undefined;
  async function close(): Promise<void> {
    await terminal?.close();
    await assembled?.close();
    if (!(await services.telemetry.close())) services.log('warn', 'The collector did not take all the telemetry.');
    transcript?.close();
  }

  try {
    const folder = transcriptFolder(directory, distribution.env);
    transcript = resume
      ? Transcript.resume(folder, resume === true ? undefined : resume)
      : new Transcript(folder, newId());
    assembled = await assemble({ agent, distribution, directory }, services);
    const { assembly, warnings } = assembled;
    const lastProfile = transcript.past.findLast((entry) => entry.kind === 'session_start')?.profile;
    const persona = rootPersona(assembly, request.profile ?? lastProfile ?? 'default');

    const needsTerminal = (assembly.frontendProvider?.source ?? TERMINAL) === TERMINAL;
    const prompt = request.prompt ?? (needsTerminal ? await request.promptWithoutTerminal() : undefined);
    if (prompt?.trim() === '') {
      throw new Refusal(error('no_prompt', 'The prompt is empty.', { remedy: 'Give one with -p, or on stdin.' }));
    }
    if (prompt === undefined && !assembly.frontendProvider) terminal = await undeclaredTerminal(assembly);
    const conversation = new Conversation(
      { ...assembly, frontendProvider: assembly.frontendProvider ?? terminal },
      { persona, transcript, prompt, govern: governedAt(request.door) },
    );
    return { conversation, headless: prompt !== undefined, warnings, close };
  } catch (failure) {
    await close();
    throw failure;
  }
}

/** What `boot` would find, as far as that can be known with no key and with no program given its config. */
export async function checkProviders(
  agent: AgentFile,
  distribution: Distribution,
  directory: string,
): Promise<readonly Diagnostic[]> {
  try {
    const request = { agent, distribution, directory, checkOnly: true };
    const { warnings, close } = await assemble(request, new Services(agent.settings, NO_TELEMETRY));
    await close();
    return warnings;
  } catch (failure) {
    if (failure instanceof Refusal) return failure.diagnostics;
    throw failure;
  }
}

/** Throws a Refusal if the endpoint is not an address. */
async function telemetryOf({ settings, file }: AgentFile) {
  try {
    return await openTelemetry(settings.telemetry ? settings.observability : undefined);
  } catch (failure) {
    if (!(failure instanceof Refusal)) throw failure;
    const place = { file, path: ['settings', 'observability', 'endpoint'], range: settings.range };
    throw new Refusal(...failure.diagnostics.map((fault) => ({ ...fault, ...place })));
  }
}

/** For a file that declares no frontend. */
async function undeclaredTerminal({ services, directory }: Assembly): Promise<LoadedProvider> {
  const { description, configure } = await openBuiltin('terminal', { environment: [] });
  const provider = new LoadedProvider({ name: TERMINAL, source: TERMINAL }, description, services.secrets);
  provider.attach(
    await configure({ config: {}, directory, project_root: directory, env: {}, kernel: services.for(provider) }),
  );
  return provider;
}
