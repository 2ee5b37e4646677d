import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDistribution } from '../../src/config/agent/distribution.ts';
import { Refusal } from '../../src/diagnostics/diagnostic.ts';
import { resolveProvider } from '../../src/kernel/distribution/resolve.ts';
import { agentOf, block } from '../hcl/support.ts';
import { reins } from '../support/command.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { startForge } from './forge.ts';

interface Setting {
  readonly host?: 'github.com' | 'gitlab.com';
  readonly token?: string;
}

/** A project that requires `org/tool`, with both forges' addresses set to a loopback one. */
export async function projectWithForge({ host = 'github.com', token }: Setting = {}) {
  const forge = await startForge(token);
  const [directory, HOME] = [scratchFolder(), scratchFolder()];
  const env: Record<string, string> = { HOME, REINS_GITHUB_API: forge.url, REINS_GITLAB_API: forge.url };
  const file = join(directory, 'agent.hcl');
  const lockFile = join(directory, '.agent/agent.lock.hcl');
  const project = {
    forge,
    directory,
    env,
    cache: join(HOME, '.cache'),
    require(version: string) {
      const entries = [
        `tool = { source = "${host}/org/tool", version = "${version}" }`,
        'sh = { source = "builtin/shell" }',
      ];
      writeFiles(directory, { 'agent.hcl': block('required_providers', ...entries) });
    },
    configure: (text: string) => writeFiles(HOME, { '.config/agent/config.hcl': text }),
    lockText: () => (existsSync(lockFile) ? readFileSync(lockFile, 'utf8') : undefined),
    reins: (...args: string[]) => reins(args, { cwd: directory, env }),
    lock: async (...args: string[]) => JSON.parse((await project.reins('lock', '--json', ...args)).stdout),
    /** The provider's program, or the code of the refusal. */
    async resolve(): Promise<string | undefined> {
      const provider = agentOf(readFileSync(file, 'utf8')).providers.get('tool');
      try {
        const resolved =
          provider && (await resolveProvider(provider, readDistribution(file, { env, unset: 'warning' })));
        return resolved && 'argv' in resolved ? resolved.argv[0] : undefined;
      } catch (failure) {
        if (failure instanceof Refusal) return failure.diagnostics[0]?.code;
        throw failure;
      }
    },
  };
  project.require('~> 1.0');
  return project;
}

export const refused = (code: string) => ({ ok: false, diagnostics: [{ code }] });
export const lockedAt = (version: string) => ({ ok: true, providers: [{ name: 'tool', version }] });
