import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { LocalDriver } from '../../../src/fleet/compute/local/index.ts';
import { writePrivately } from '../../../src/process/files.ts';
import { packageFile } from '../../../src/process/installation.ts';
import { PLAIN_PATH, REINS, run, start } from '../../support/command.ts';
import { isAlive } from '../../support/processes.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import type { ReplicaSettings } from './replica.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** A data folder whose Agents run a stand-in gateway. They are stopped when the test ends. */
export class Machine {
  readonly root = scratchFolder();
  readonly data = join(this.root, 'data');
  readonly #pids = join(this.root, 'gateways');
  readonly openclaw = [process.execPath, here('gateway.mjs'), this.#pids];
  readonly driver = new LocalDriver(this.data, { openclaw: this.openclaw }, { PATH: PLAIN_PATH, PRIVATE: 'own' });

  constructor() {
    onTestFinished(async () => {
      for (const id of readdirSync(join(this.data, 'agents'))) await this.driver.stop({ id, namespaceId: '' });
    });
  }

  /** Every gateway that was ever started. */
  get gateways(): number[] {
    return existsSync(this.#pids) ? readFileSync(this.#pids, 'utf8').trim().split('\n').map(Number) : [];
  }

  get liveGateways(): number[] {
    return this.gateways.filter(isAlive);
  }

  /** The command lines that name the data folder: supervisors, launchers and daemons. */
  get processes(): string[] {
    const all = execFileSync('ps', ['-ww', '-eo', 'args='], { encoding: 'utf8' }).split('\n');
    return all.filter((line) => line.includes(join(this.data, 'agents')));
  }

  folderOf(agent: string): string {
    return join(this.data, agent.slice(1));
  }

  write(files: Record<string, string>): void {
    writeFiles(this.root, files);
  }

  fleet(args: readonly string[], env: Record<string, string> = {}) {
    return run([...REINS, 'fleet', ...args, '--data', this.data], { cwd: this.root, env: { HOME: this.root, ...env } });
  }

  /** `reins fleet serve`. */
  serve(installation: object = { local: { openclaw: this.openclaw } }, env: Record<string, string> = {}) {
    this.write({ 'installation.yaml': JSON.stringify(installation) });
    const args = ['fleet', 'serve', '--port', '0', '--data', this.data, '--installation', 'installation.yaml'];
    return listening(start([...REINS, ...args], { cwd: this.root, env: { HOME: this.root, ...env } }));
  }

  /** A control plane with short leases, in a process that can be killed. */
  replica(settings: Partial<ReplicaSettings> = {}) {
    const all = { data: this.data, openclaw: this.openclaw, database: join(this.root, 'fleet.db'), ...settings };
    const argv = [process.execPath, bundledReplica(), JSON.stringify(all)];
    return listening(start(argv, { cwd: this.root }));
  }
}

let isBundled = false;

/** It is started many times, and a bundle starts much sooner. Like the package's own, it lies two folders deep. */
function bundledReplica(): string {
  const file = packageFile('node_modules/.cache/reins-replica.mjs');
  if (isBundled) return file;
  const { outputFiles } = buildSync({
    ...{ entryPoints: [here('replica.ts')], bundle: true, format: 'esm', platform: 'node', write: false },
    ...{ mainFields: ['module', 'main'], external: ['libsql', 'pg', 'prom-client', 'which'] },
  });
  mkdirSync(dirname(file), { recursive: true });
  writePrivately(file, outputFiles?.[0]?.text ?? '');
  isBundled = true;
  return file;
}

async function listening({ child, done }: ReturnType<typeof start>) {
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  const failed = done.then(({ stderr }) => [stderr]);
  const [said] = await Promise.race([once(child.stdout ?? child, 'data'), failed]);
  const url = /listens on (\S+)/.exec(said)?.[1];
  if (!url) throw new Error(`The control plane did not start: ${said}`);
  return { url, child, done };
}

/** What the stand-in gateway says of itself, and of a command that it does not run. */
export async function askGateway(endpoint: string, command = '') {
  const reply = await fetch(endpoint, { method: 'POST', body: command });
  return (await reply.json()) as {
    pid: number;
    run: string;
    behaviour: string;
    env: Record<string, string>;
    blocked: boolean;
  };
}
