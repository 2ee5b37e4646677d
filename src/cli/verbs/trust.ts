import { resolve } from 'node:path';
import { choosePolicy, trustFile } from '../../config/choose.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import * as builtins from '../../providers/config-checks.ts';

interface Trusted {
  readonly file: string;
  readonly scripts: readonly string[];
}

export function trust(named: string | undefined, options: { readonly json?: boolean }): number {
  const { file, scripts } =
    named === undefined ? trustFound() : { file: resolve(named), ...trustFile(named, process.env, builtins) };
  if (options.json) {
    console.log(JSON.stringify({ ok: true, diagnostics: [], trusted: [{ file, scripts }] }));
  } else {
    console.log([`Trusted ${file}`, ...scripts.map((script) => `  with ${script}`)].map(visible).join('\n'));
  }
  return 0;
}

function trustFound(): Trusted {
  const choice = choosePolicy({ directory: process.cwd(), env: process.env, builtins });
  if (choice.origin === 'default') {
    const message = 'There is no aw.yaml here, in a folder above or in your config folder.';
    throw new Refusal(
      error('no_policy', message, { remedy: 'The default policy applies; `reins init` writes it out.' }),
    );
  }
  if (!choice.trust.trusted) choice.trust.approve();
  return choice;
}
