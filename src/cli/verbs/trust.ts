import { dirname, resolve } from 'node:path';
import { AGENT_FILE } from '../../config/agent/locations.ts';
import { reviewAgentFile } from '../../config/agent/review.ts';
import { choosePolicy, trustFile } from '../../config/choose.ts';
import { statOf } from '../../config/paths.ts';
import type { Review } from '../../config/trust/review.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { BUILTIN_SCHEMAS } from '../../kernel/builtins/schemas.ts';
import * as builtins from '../../providers/config-checks.ts';
import type { JsonOption } from '../context.ts';
import { formatOf } from '../formats.ts';

interface Trusted {
  readonly file: string;
  readonly scripts: readonly string[];
}

type Found = Trusted & Pick<Review, 'trust'>;

export function trust(named: string | undefined, options: JsonOption): number {
  const trusted = named === undefined ? approve(findFiles()) : trustNamed(named);
  if (options.json) {
    console.log(JSON.stringify({ ok: true, diagnostics: [], trusted }));
  } else {
    const lines = trusted.flatMap(({ file, scripts }) => [
      `Trusted ${file}`,
      ...scripts.map((script) => `  with ${script}`),
    ]);
    console.log(lines.map(visible).join('\n'));
  }
  return 0;
}

function trustNamed(named: string): Trusted[] {
  const file = resolve(named);
  return formatOf(file) === 'agent'
    ? approve([reviewAgent(file)])
    : [{ file, ...trustFile(named, process.env, builtins) }];
}

function reviewAgent(file: string): Found {
  return {
    file,
    ...reviewAgentFile(file, { directory: dirname(file), env: process.env, builtinSchemas: BUILTIN_SCHEMAS }),
  };
}

function findFiles(): Found[] {
  const policy = choosePolicy({ directory: process.cwd(), env: process.env, builtins });
  const found: Found[] = policy.origin === 'default' ? [] : [policy];
  if (statOf(AGENT_FILE)) found.push(reviewAgent(resolve(AGENT_FILE)));
  if (found.length > 0) return found;
  const message = 'There is no aw.yaml here, in a folder above or in your config folder, and no agent.hcl here.';
  throw new Refusal(error('no_policy', message, { remedy: 'The default policy applies; `reins init` writes it out.' }));
}

/** All of them or, if any is invalid, none. */
function approve(found: readonly Found[]): Trusted[] {
  const pending = found.flatMap((review) => (review.trust.trusted ? [] : review.trust));
  const faults = pending.flatMap((review) => review.faults);
  if (faults.length > 0) throw new Refusal(...faults);
  for (const review of pending) review.approve();
  return found.map(({ file, scripts }) => ({ file, scripts }));
}
