// Finds the Engine as the `docker` command does, unless the Installation names one.
import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { urlToHttpOptions } from 'node:url';
import type { Variables } from '../../../config/places.ts';
import { sha256 } from '../../../config/source.ts';
import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import type { DockerSettings } from './settings.ts';

export type Address = Pick<RequestOptions, 'protocol' | 'socketPath' | 'hostname' | 'port' | 'ca' | 'cert' | 'key'>;

interface Named {
  /** What named it, for messages. */
  readonly source: string;
  readonly host: string;
  readonly certificates?: string;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/;

const refusal = (message: string, remedy?: string) => new Refusal(error('docker_host', message, { remedy }));

/** Throws a Refusal. It does not connect. `folder` is what the settings' paths are relative to. */
export function findEngine(
  own: Pick<DockerSettings, 'host' | 'certificates'>,
  env: Variables,
  folder: string,
): Address {
  const found = own.host ? { source: 'docker.host', host: own.host } : fromEnvironment(env);
  return addressOf(own.certificates ? { ...found, certificates: resolve(folder, own.certificates) } : found);
}

function fromEnvironment(env: Variables): Named {
  const config = env.DOCKER_CONFIG || join(env.HOME || homedir(), '.docker');
  if (env.DOCKER_HOST) {
    const certificates = env.DOCKER_TLS_VERIFY || env.DOCKER_TLS ? env.DOCKER_CERT_PATH || config : undefined;
    return { source: 'DOCKER_HOST', host: env.DOCKER_HOST, certificates };
  }
  const context = env.DOCKER_CONTEXT || jsonIn(join(config, 'config.json'))?.currentContext || 'default';
  if (context === 'default') return { source: 'The default', host: 'unix:///var/run/docker.sock' };
  const id = sha256(String(context));
  const host = jsonIn(join(config, 'contexts/meta', id, 'meta.json'))?.Endpoints?.docker?.Host;
  if (typeof host !== 'string') throw refusal("Docker's current context does not exist.", 'Set docker.host.');
  const tls = join(config, 'contexts/tls', id, 'docker');
  return { source: "The host of Docker's current context", host, certificates: existsSync(tls) ? tls : undefined };
}

function jsonIn(file: string): { currentContext?: unknown; Endpoints?: { docker?: { Host?: unknown } } } | undefined {
  const text = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    throw new Refusal(error('docker_host', "This file of Docker's is not JSON.", { file, remedy: 'Set docker.host.' }));
  }
}

function addressOf({ source, host, certificates }: Named): Address {
  const [, scheme, rest = ''] = /^(\w+):\/\/(.+)$/.exec(host.trim()) ?? [];
  if (scheme === 'unix') return { protocol: 'http:', socketPath: rest };
  if (scheme !== 'tcp' || !URL.canParse(`tcp://${rest}`) || /\/./.test(rest)) {
    const remedy = scheme === 'ssh' ? "Forward the Engine's socket with `ssh -L`, and name that." : undefined;
    throw refusal(`${source} must be unix://PATH or tcp://HOST:PORT.`, remedy);
  }
  const { hostname, port } = urlToHttpOptions(new URL(`tcp://${rest}`));
  if (certificates) return { protocol: 'https:', hostname, port: port ?? 2376, ...certificatesIn(certificates) };
  if (LOOPBACK.test(hostname ?? '')) return { protocol: 'http:', hostname, port: port ?? 2375 };
  const remedy = 'Set docker.certificates, or DOCKER_TLS_VERIFY and DOCKER_CERT_PATH.';
  throw refusal(
    `${source} is another machine's, and without TLS the Agents' Secrets would cross in the clear.`,
    remedy,
  );
}

/** The Engine is always verified: with no ca.pem, against the usual authorities. */
function certificatesIn(folder: string) {
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => {
    const file = join(folder, `${name}.pem`);
    return existsSync(file) ? readFileSync(file) : undefined;
  });
  if ((ca || cert) && !cert === !key) return { ca, cert, key };
  throw new Refusal(
    error('docker_host', 'It must hold ca.pem, or cert.pem and key.pem, or all three.', { file: folder }),
  );
}
