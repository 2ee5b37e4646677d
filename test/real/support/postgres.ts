import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { pinned } from './programs.ts';

/** PostgreSQL will not run as root. In a user namespace of its own, root has another id and keeps its files. */
const NOT_ROOT = ['unshare', '--map-user=1000', '--map-group=1000'] as const;

/** A real server, on a Unix socket in a folder of its own. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'reins-pg-'));
  const [unshare, ...mapping] = NOT_ROOT;
  const command = (name: string, ...args: string[]) => [
    ...mapping,
    pinned(`postgres/bin/${name}`),
    '-D',
    folder,
    ...args,
  ];
  const options = { env: { PATH: '/usr/bin:/bin' }, cwd: folder };
  execFileSync(unshare, command('initdb', '--auth=trust', '--no-sync', '--username=reins', '--encoding=UTF8'), options);
  const server = spawn(unshare, command('postgres', '-k', folder, '-h', '', '-F'), { ...options, stdio: 'ignore' });
  const urlOf = (name: string) => `postgres://reins@/${name}?host=${folder}`;

  async function execute(statement: string): Promise<true> {
    const client = new pg.Client(urlOf('postgres'));
    await client.connect();
    await client.query(statement).finally(() => client.end());
    return true;
  }
  for (let tries = 0; !(await execute('SELECT 1').catch(() => false)); await sleep(100)) {
    if (++tries > 600 || server.exitCode !== null) throw new Error('PostgreSQL did not start.');
  }

  let databases = 0;
  return {
    execute,
    /** The URL of a new, empty database. */
    async fresh(): Promise<string> {
      const name = `fleet${++databases}`;
      await execute(`CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async stop(): Promise<void> {
      server.kill('SIGINT');
      await once(server, 'exit');
      rmSync(folder, { recursive: true });
    },
  };
}
