import { resolve } from 'node:path';
import { loadAgentFile } from '../config/agent/load.ts';
import { AGENT_FILE, userConfigFile } from '../config/agent/locations.ts';
import type { TrustedAgentFile } from '../config/agent/model.ts';
import { reviewAgentFile } from '../config/agent/review.ts';
import type { Variables } from '../config/places.ts';
import { Refusal, warning } from '../diagnostics/diagnostic.ts';
import { BUILTIN_SCHEMAS } from '../kernel/builtins/schemas.ts';
import { obtainTrust } from './obtain-trust.ts';

export interface AgentFileRequest {
  readonly directory: string;
  readonly env: Variables;
  /** `ask` shows the difference on a terminal, and refuses without one. */
  readonly whenUntrusted: 'ask' | 'refuse';
  /** By default `agent.hcl`. A relative path starts at `directory`. Naming a file does not trust it. */
  readonly file?: string;
}

/** The agent.hcl to run, with every variable that it is known to need set. Throws a Refusal. */
export async function loadTrustedAgentFile(request: AgentFileRequest): Promise<TrustedAgentFile> {
  const { directory, env, whenUntrusted } = request;
  const file = resolve(directory, request.file ?? AGENT_FILE);
  const options = { directory, env, builtinSchemas: BUILTIN_SCHEMAS };
  const { bytes, scripts, trust, distribution } = reviewAgentFile(file, options);
  if (!trust.trusted) await obtainTrust(file, trust, whenUntrusted, 'agent');
  const { agent, diagnostics } = loadAgentFile(bytes, { ...options, file, needs: 'all' });
  if (!agent) throw new Refusal(...diagnostics);

  const overrides = [...distribution.devOverrides].filter(([name]) => agent.providers.has(name));
  const notices = overrides.map(([name]) =>
    warning('dev_override', 'This program runs in place of the provider, and no version or checksum is checked.', {
      file: userConfigFile(env),
      path: ['dev_overrides', name],
    }),
  );
  const programs = overrides.map(([, program]) => program);
  const protectedFiles = [...new Set([file, distribution.lockFile, userConfigFile(env), ...scripts, ...programs])];
  return { file, agent, distribution, protectedFiles, warnings: [...diagnostics, ...notices] };
}
