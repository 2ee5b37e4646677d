import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { withConsole } from '../../console/fleet-site.ts';
import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { openInstallation } from '../../fleet/admission/index.ts';
import { dataFolder, randomKeptIn } from '../../fleet/data-folder.ts';
import { printFailure, startServer } from '../../fleet/server.ts';
import { isPostgresUrl } from '../../fleet/store/database.ts';
import { writePrivately } from '../../process/files.ts';
import { readInstallation } from './installation.ts';

interface ServeOptions {
  readonly port: number;
  readonly host: string;
  readonly consoleUrl?: URL;
  readonly data?: string;
  readonly database?: string;
  readonly installation?: string;
}

const SHORTEST_REMOTE_KEY = 32;

export async function serve({ port, host, ...options }: ServeOptions): Promise<number> {
  const { env } = process;
  const { compute, ...settings } = readInstallation(options.installation);
  const postgres = options.database ?? (env.REINS_DATABASE_URL || undefined);
  if (postgres !== undefined && !isPostgresUrl(postgres)) {
    throw new Refusal(error('database_url', 'The database must be a postgres:// URL. Leave it out for SQLite.'));
  }
  const apiKey = env.REINS_API_KEY?.trim() || undefined;
  if (apiKey && apiKey.length < SHORTEST_REMOTE_KEY && !['127.0.0.1', '::1', 'localhost'].includes(host)) {
    throw new Refusal(
      error('weak_key', `Beyond loopback, REINS_API_KEY needs ${SHORTEST_REMOTE_KEY} characters or more.`),
    );
  }
  const data = dataFolder(options.data, env);
  makePrivateFolder(data.root);
  const secretKey = env.REINS_SECRET_KEY?.trim() || randomKeptIn(data.secretKey);
  if (!/^[0-9a-f]{64}$/i.test(secretKey)) {
    throw new Refusal(error('secret_key', 'REINS_SECRET_KEY, or the secret.key file, must hold 64 hex digits.'));
  }

  const stopped = Promise.race(['SIGTERM', 'SIGINT', 'SIGHUP'].map((signal) => once(process, signal)));
  const server = await startServer({
    installation: openInstallation(settings.installation),
    driver: await compute.open({ ...settings, dataFolder: data.root, env, report: printFailure }),
    database: postgres ?? data.database,
    secretKey: Buffer.from(secretKey, 'hex'),
    apiKey,
    makeFirstKey: () => randomKeptIn(data.apiKey),
    front: (api, store) => withConsole(api, store, options.consoleUrl),
    host,
    port,
  });
  writePrivately(data.url, server.url);
  console.log(`The control plane listens on ${server.url}`);
  console.log(`Its console is at ${options.consoleUrl ?? `${server.url}/`}`);
  if (!apiKey && existsSync(data.apiKey)) console.log(`Its first key is in ${data.apiKey}`);
  await stopped;
  // Another replica may have put its own there since.
  if (existsSync(data.url) && readFileSync(data.url, 'utf8') === server.url) rmSync(data.url, { force: true });
  await server.close();
  return 0;
}

/** Each file in it is for its owner only, so a folder that others can only look into will do. */
function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = statSync(folder);
  if (uid !== process.getuid?.() || mode & 0o022) {
    const message = 'The data folder must be yours, and no other user may write to it.';
    throw new Refusal(error('folder_not_private', message, { file: folder, remedy: 'Run `chmod 700` on it.' }));
  }
}
