import { existsSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { trustFile } from '../../config/choose.ts';
import { defaultPolicy } from '../../config/default-policy.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { claude } from '../../hosts/claude/index.ts';
import { hostNamed, OUTSIDE_HOSTS } from '../../hosts/registry.ts';
import { findProgram } from '../../process/find-program.ts';
import { packageFile } from '../../process/installation.ts';
import * as builtins from '../../providers/config-checks.ts';
import type { JsonOption } from '../context.ts';

export function init(names: string[], { force, json }: JsonOption & { force?: boolean }): number {
  const file = resolve('aw.yaml');
  if (existsSync(file) && !force) {
    throw new Refusal(
      error('file_exists', 'There is a policy here already.', { file, remedy: 'Add --force to replace it.' }),
    );
  }
  const found = OUTSIDE_HOSTS.filter(({ program }) => findProgram(program, process.env, process.cwd()));
  const hosts = names.length > 0 ? [...new Set(names)].map(hostNamed) : found.length > 0 ? found : [claude];
  const agents = hosts.map(({ adapter, program, routes }) => ({ adapter, program, capabilities: routes.launched }));
  writeFileSync(file, defaultPolicy(agents, pathToFileURL(packageFile('dist/aw.schema.json')).href));
  trustFile(file, process.env, builtins);

  const adapters = agents.map(({ adapter }) => adapter);
  const said = `Wrote and trusted aw.yaml for ${adapters.join(', ')}. Next: reins run ${adapters[0]}`;
  console.log(json ? JSON.stringify({ ok: true, file, agents: adapters }) : said);
  return 0;
}
