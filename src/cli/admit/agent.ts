import { dirname, resolve } from 'node:path';
import { readDistribution } from '../../config/agent/distribution.ts';
import { loadAgentFile } from '../../config/agent/load.ts';
import { readSource } from '../../config/source.ts';
import { BUILTIN_SCHEMAS } from '../../kernel/builtins/schemas.ts';
import type { JsonOption } from '../context.ts';
import { report } from '../report.ts';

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
  const { checkProviders } = await import('../../kernel/boot.ts');
  const found = await checkProviders(agent, distribution, dirname(resolve(file)));
  // What the loader could only warn of is now an error.
  const fresh = diagnostics.filter(
    ({ code, range }) => !found.some((each) => each.code === code && each.range?.start.line === range?.start.line),
  );
  const status = report([...fresh, ...found], options);
  if (status === 0 && !options.json)
    console.log(`Admitted: ${[...agent.providers.keys()].join(', ') || 'no providers'}.`);
  return status;
}
