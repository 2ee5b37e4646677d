import { join } from 'node:path';
import { ancestors } from '../../config/paths.ts';
import { userFolders } from '../../config/places.ts';
import { projectRoot } from '../../config/repository.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import type { Environment } from '../../engine/call.ts';
import { CODE_CACHE, packageFile } from '../../process/installation.ts';
import { BUILTINS } from '../../providers/builtins.ts';
import { checkBuiltin } from '../../providers/config-checks.ts';
import { ProviderError, serve } from '../../providers/kit.ts';
import { loadMaskKey } from '../../providers/redact/key.ts';
import { defineBuiltin, type Surroundings } from '../../providers/stdio.ts';

export async function provider(name: string): Promise<number> {
  const builtin = BUILTINS.get(name);
  if (!builtin) throw new Refusal(...checkBuiltin(name, {}));
  try {
    await serve(defineBuiltin(builtin, surroundings));
    return 0;
  } catch (failure) {
    if (!(failure instanceof ProviderError)) throw failure;
    throw new Refusal(error(failure.code, 'Standard input must be one aw-provider/v1alpha1 request, in JSON.'));
  }
}

/** A runtime starts a provider in the agent's directory, with the agent's environment. */
function surroundings(): ReturnType<Surroundings> {
  const directory = process.cwd();
  const { config, state } = userFolders(process.env);
  return {
    directory,
    projectRoot: projectRoot(directory),
    env: process.env as Environment,
    enforcement: {
      policy: [...ancestors(directory), config].map((folder) => join(folder, 'aw.yaml')),
      state: [state],
      hooks: [packageFile('dist'), CODE_CACHE],
    },
    maskKey: loadMaskKey(state),
  };
}
