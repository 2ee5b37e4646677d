import { dirname, resolve } from 'node:path';
import { readDistribution } from '../config/agent/distribution.ts';
import { loadAgentFile } from '../config/agent/load.ts';
import { readSource } from '../config/source.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { assemble } from '../kernel/assemble.ts';
import { BUILTIN_SCHEMAS } from '../kernel/builtins/schemas.ts';
import { Services } from '../kernel/providers/services.ts';
import { NO_TELEMETRY } from '../telemetry/telemetry.ts';
import type { JsonOption } from './context.ts';
import { report } from './report.ts';

/** Checks an agent.hcl against what its providers say of themselves. No program gets a config or a key. */
export async function admitAgent(file: string, options: JsonOption): Promise<number> {
  const { env } = process;
  const { agent, diagnostics } = loadAgentFile(readSource(file), {
    file,
    env,
    builtinSchemas: BUILTIN_SCHEMAS,
    needs: 'none',
  });
  if (!agent) return report(diagnostics, options);

  const distribution = readDistribution(resolve(file), { env, unset: 'warning' });
  const request = { agent, distribution, directory: dirname(resolve(file)), checkOnly: true };
  const found = await assemble(request, new Services(agent.settings, NO_TELEMETRY)).then(
    ({ warnings, close }) => close().then(() => warnings),
    (failure) => (failure instanceof Refusal ? failure.diagnostics : Promise.reject(failure)),
  );
  // What the loader could only warn of is now an error.
  const fresh = diagnostics.filter(
    ({ code, range }) => !found.some((each) => each.code === code && each.range?.start.line === range?.start.line),
  );
  const status = report([...fresh, ...found], options);
  if (status === 0 && !options.json)
    console.log(`Admitted: ${[...agent.providers.keys()].join(', ') || 'no providers'}.`);
  return status;
}
