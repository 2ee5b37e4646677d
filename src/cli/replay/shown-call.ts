import { projectRoot } from '../../config/repository.ts';
import { asObject, type Json } from '../../engine/json.ts';
import { builtinName, type Plan } from '../../engine/plan.ts';
import { hostNamed } from '../../hosts/registry.ts';
import type { RedactConfig } from '../../providers/redact/config.ts';
import { Redactor } from '../../providers/redact/redactor.ts';
import type { PlacedCall } from '../../transcripts/read.ts';
import { environment } from '../context.ts';

/** A call from a transcript with its secrets masked. Its control characters are still to be made visible. */
export interface ShownCall {
  readonly adapter: string;
  readonly session: string | null;
  readonly call: string | null;
  readonly time: string | null;
  readonly cwd: string;
  readonly tool: string;
  /** The command, else the paths, else the input. */
  readonly summary: string;
  readonly input: Json;
  readonly file: string;
  readonly line: number;
}

/** Stands where a launch's masks have their tag. */
const TAG = 'hidden';

/** Masks as `redact` would where the call was made, hiding also the variables that any of these policies calls secret. */
export function redactorAt(
  { adapter, directory }: Pick<PlacedCall, 'adapter' | 'directory'>,
  plans: readonly Plan[],
  env = environment(),
): Redactor {
  const secret_variables = plans
    .flatMap(({ providers }) => [...providers.values()])
    .filter(({ argv }) => builtinName(argv) === 'redact')
    .flatMap(({ config }) => (config as RedactConfig).secret_variables ?? []);
  const scene = {
    adapter,
    agent: adapter,
    instanceId: null,
    directory,
    projectRoot: projectRoot(directory),
    env,
    enforcement: { policy: [], state: [], hooks: [] },
    maskKey: '',
  };
  return new Redactor({ secret_variables }, scene, TAG);
}

export function show(call: PlacedCall, plans: readonly Plan[]): ShownCall {
  const { adapter, cwd, tool, file, line } = call;
  const input = redactorAt(call, plans).redact(call.input, cwd);
  const { command, files = [] } = hostNamed(adapter).tools.interpret(tool, asObject(input));
  const paths = [...new Set(files.map(({ path }) => path))].join(' ');
  return {
    adapter,
    session: call.sessionId,
    call: call.callId,
    time: call.time === undefined ? null : new Date(call.time).toISOString(),
    cwd,
    tool,
    summary: command ?? (paths || JSON.stringify(input)),
    input,
    file,
    line,
  };
}
