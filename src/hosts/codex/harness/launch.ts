import { ENTRY_FILE } from '../../../process/installation.ts';
import type { Launch, LaunchRequest } from '../../host.ts';
import { override } from '../command-line.ts';
import { prepareLaunch } from '../launch.ts';
import { withoutSecrets } from './terms.ts';

const SETTINGS = {
  // The key stays in Codex's memory.
  cli_auth_credentials_store: 'ephemeral',
  // They would fetch code and tools that no revision names.
  'features.plugins': false,
  'features.apps': false,
  // The model's provider would run the search, and no hook would hear of it.
  web_search: 'disabled',
  check_for_update_on_startup: false,
};

/** The first argument is the port to serve on, and the rest are Codex's own options. */
export async function prepareHarness({ args: [port = '', ...options], ...request }: LaunchRequest): Promise<Launch> {
  const settings = Object.entries(SETTINGS).flatMap(([key, value]) => override(key, value));
  const codex = await prepareLaunch({ ...request, args: [...options, ...settings], env: withoutSecrets(request.env) });
  const words = codex.argv.filter((word) => word !== '--no-daemon');
  return { ...codex, argv: [process.execPath, ENTRY_FILE, 'codex-harness', port, '--', ...words] };
}
