// What stands between a control plane and a real Engine, and behind that Engine.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { sha256 } from '../../../src/config/source.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import type { DockerEngine } from './docker.ts';
import { pinned } from './programs.ts';

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** A folder as DOCKER_CERT_PATH names one. Its certificate is its own authority. */
export function certificates(): string {
  const folder = scratchFolder();
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', 'key.pem'];
  const subject = ['-subj', '/CN=engine', '-addext', 'subjectAltName=IP:127.0.0.1', '-config', '/dev/null'];
  const args = ['req', '-x509', ...key, ...subject, '-out', 'cert.pem'];
  execFileSync(pinned('node24/bin/openssl'), args, { cwd: folder, stdio: 'ignore' });
  writeFiles(folder, { 'ca.pem': readFileSync(join(folder, 'cert.pem')) });
  return folder;
}

/** The Engine behind mutual TLS. Each call is one connection. */
export async function startTlsFront(engine: DockerEngine) {
  const folder = certificates();
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => readFileSync(join(folder, name)));
  const open = new Set<Socket>();
  const state = { calls: 0, isCut: false };
  const server = createTlsServer({ cert, key, ca: cert, requestCert: true }, (socket) => {
    state.calls++;
    if (state.isCut) return void socket.destroy();
    open.add(socket);
    pipeline(socket, connect(engine.host.replace('unix://', '')), socket, () => open.delete(socket));
  });
  return {
    env: { DOCKER_HOST: `tcp://127.0.0.1:${await listen(server)}`, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: folder },
    calls: () => state.calls,
    cut(isCut: boolean) {
      state.isCut = isCut;
      if (isCut) for (const socket of open) socket.destroy();
    },
  };
}

/** A registry on the Engine's loopback. It has `empty`, an image with no files, and is too busy for `busy`. */
export async function startRegistry(engine: DockerEngine): Promise<string> {
  const files = Buffer.alloc(1024);
  const rootfs = { type: 'layers', diff_ids: [`sha256:${sha256(files)}`] };
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const [config, layer] = [Buffer.from(JSON.stringify({ architecture, os: 'linux', rootfs })), gzipSync(files)];
  const type = (name: string) => `application/vnd.docker.${name}`;
  const refer = (name: string, blob: Buffer) => ({
    ...{ mediaType: type(name), size: blob.length },
    digest: `sha256:${sha256(blob)}`,
  });
  const manifest = {
    ...{ schemaVersion: 2, mediaType: type('distribution.manifest.v2+json') },
    config: refer('container.image.v1+json', config),
    layers: [refer('image.rootfs.diff.tar.gzip', layer)],
  };
  const server = createServer(({ url = '' }, response) => {
    const refuse = (status: number, code: string) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ errors: [{ code }] }));
    if (url === '/v2/') return response.end();
    if (url.startsWith('/v2/busy/')) return refuse(429, 'TOOMANYREQUESTS');
    if (!url.startsWith('/v2/empty/')) return refuse(404, 'MANIFEST_UNKNOWN');
    const blob = [config, layer].find((each) => url.endsWith(sha256(each)));
    return response.setHeader('content-type', manifest.mediaType).end(blob ?? JSON.stringify(manifest));
  });
  const port = await listen(server);
  await engine.space.offer(port);
  return `127.0.0.1:${port}`;
}
