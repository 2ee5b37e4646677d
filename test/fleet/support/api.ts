import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openInstallation } from '../../../src/fleet/admission/index.ts';
import { type ServerOptions, startServer } from '../../../src/fleet/server.ts';
import { policyOf } from '../../support/policy.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { MemoryDriver } from './memory-driver.ts';

export const KEY = 'the-key-of-the-tests';
export const SECRET_KEY = Buffer.alloc(32, 7);
export const RUNTIME = { method: 'runtime' } as const;

/** Whatever the server sent. */
export type Sent = ReturnType<typeof JSON.parse>;

export interface Reply {
  readonly status: number;
  readonly text: string;
  readonly data: Sent;
  readonly error: Sent;
  readonly meta: Sent;
}

export const valuesOf = (behaviour = 'serve') => ({
  agents: { defaults: { model: 'anthropic/claude-sonnet-5' } },
  meta: { behaviour },
});

export const fleetPolicy = (parts: Parameters<typeof policyOf>[0] = {}) =>
  policyOf({ agents: { openclaw: { adapter: 'openclaw', argv: ['openclaw'] } }, ...parts });

/** A caller. `~` in a path stands for its Namespace. */
export class Api {
  readonly url: string;
  readonly key: string;
  readonly namespaceId: string;

  constructor(url: string, key = KEY, namespaceId = '') {
    this.url = url;
    this.key = key;
    this.namespaceId = namespaceId;
  }

  async send(at: string, body?: unknown): Promise<Reply> {
    const [method, path = ''] = at.split(' ');
    const raw = typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(this.url + path.replace('~', `/namespaces/${this.namespaceId}`), {
      method,
      headers: this.key ? { 'x-api-key': this.key } : {},
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { ...JSON.parse(text || '{}'), status: response.status, text };
  }

  /** The data of a call that must succeed. */
  async ok(at: string, body?: unknown): Promise<Sent> {
    const { status, text, data } = await this.send(at, body);
    expect(status, text).toBeLessThan(300);
    return data;
  }

  async status(at: string, body?: unknown): Promise<number> {
    return (await this.send(at, body)).status;
  }

  withKey(key: string): Api {
    return new Api(this.url, key, this.namespaceId);
  }

  at(url: string): Api {
    return new Api(url, this.key, this.namespaceId);
  }

  async inNewNamespace(name = 'team'): Promise<Api> {
    return new Api(this.url, this.key, (await this.ok('POST /namespaces', { name })).id);
  }

  /** Gives the Agent's path. */
  async createAgent(name = 'helper', fields: object = {}, values: object = valuesOf()): Promise<string> {
    const { id: configurationId } = await this.ok('POST ~/configurations', { kind: 'agent', values });
    return `~/agents/${(await this.ok('POST ~/agents', { name, configurationId, harnessAuth: RUNTIME, ...fields })).id}`;
  }

  async setValues(agent: string, values: object): Promise<void> {
    await this.ok(`PATCH ~/configurations/${(await this.ok(`GET ${agent}`)).configurationId}`, { values });
  }

  /** Deploys, and gives the deployment once it has ended. */
  async deploy(agent: string, values?: object): Promise<Sent> {
    if (values) await this.setValues(agent, values);
    return this.ended(agent, (await this.ok(`POST ${agent}/deploy`)).id);
  }

  async ended(agent: string, revisionId: string, timeout = 50_000): Promise<Sent> {
    const read = () => this.ok(`GET ${agent}/deployments/${revisionId}`);
    await expect.poll(read, { timeout }).toMatchObject({ progress: 'done' });
    return read();
  }

  until(path: string, expected: object) {
    return expect.poll(() => this.ok(`GET ${path}`), { timeout: 50_000 }).toMatchObject(expected);
  }
}

/** A control plane in this process, with one Namespace. It must report no failure that the test does not take. */
export async function startPlane(options: Partial<ServerOptions> = {}) {
  const driver = new MemoryDriver();
  const reported: unknown[] = [];
  const settings: ServerOptions = {
    installation: openInstallation({ compute: 'local' }),
    driver,
    database: options.database ?? join(scratchFolder(), 'fleet.db'),
    secretKey: SECRET_KEY,
    apiKey: KEY,
    port: 0,
    report: (failure) => reported.push(failure),
    ...options,
    timing: { pollMs: 20, ...options.timing },
  };
  const server = await startServer(settings);
  onTestFinished(async () => {
    await server.close();
    expect(reported).toEqual([]);
  });
  return { api: await new Api(server.url).inNewNamespace(), server, driver, settings, reported };
}
