// A control plane that can kill itself at a chosen step of the driver's.
import { openInstallation } from '../../../src/fleet/admission/index.ts';
import { LocalDriver } from '../../../src/fleet/compute/local/index.ts';
import { startServer } from '../../../src/fleet/server.ts';

export interface ReplicaSettings {
  readonly data: string;
  readonly database: string;
  readonly openclaw: readonly string[];
  readonly dieAt?: `${'before' | 'during' | 'after'} ${'prepare' | 'activate' | 'retire' | 'delete'}` | 'ready';
}

const { data, database, openclaw, dieAt }: ReplicaSettings = JSON.parse(process.argv[2] ?? '');
const reach = (step: string) => step === dieAt && process.kill(process.pid, 'SIGKILL');

const driver = new LocalDriver(data, { openclaw }, process.env);
for (const name of ['prepare', 'activate', 'retire', 'delete'] as const) {
  const call = driver[name].bind(driver) as (...args: unknown[]) => Promise<never>;
  driver[name] = async (...args: unknown[]) => {
    reach(`before ${name}`);
    const done = call(...args);
    setTimeout(reach, 5, `during ${name}`);
    return done.finally(() => reach(`after ${name}`));
  };
}
const status = driver.status.bind(driver);
driver.status = async (agent) => {
  const observed = await status(agent);
  if ('namespaceId' in agent) reach(observed.state);
  return observed;
};

const { url } = await startServer({
  installation: openInstallation({ compute: 'local' }),
  driver,
  database,
  secretKey: Buffer.alloc(32, 7),
  apiKey: 'the-key-of-the-tests',
  port: 0,
  timing: { pollMs: 50, leaseMs: 1000 },
});
console.log(`It listens on ${url}`);
