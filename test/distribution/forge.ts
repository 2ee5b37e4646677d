// A loopback stand-in for GitHub's and GitLab's release APIs and for a mirror, with files kept on a second origin.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar/header';
import { onTestFinished } from 'vitest';
import { THIS_PLATFORM } from '../../src/kernel/distribution/cache.ts';

const PAGE_SIZE = 2;
const BLOCK = 512;

export const OTHER_PLATFORM = 'plan9_mips';
export const sha256 = (content: string | Uint8Array) => createHash('sha256').update(content).digest('hex');
export const programOf = (version: string, platform = THIS_PLATFORM) => `#!/bin/sh\necho ${version} ${platform}\n`;

export type Entry = HeaderData & { readonly content?: string };

export function archiveOf(...entries: readonly Entry[]): Buffer {
  const blocks = entries.flatMap(({ content = '', ...fields }) => {
    const header = Buffer.alloc(BLOCK);
    new Header({ type: 'File', mode: 0o644, size: content.length, mtime: new Date(0), ...fields }).encode(header);
    return [header, Buffer.from(content.padEnd(Math.ceil(content.length / BLOCK) * BLOCK, '\0'))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]));
}

export interface Published {
  readonly files: Map<string, string | Buffer>;
  draft?: boolean;
  prerelease?: boolean;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

async function listen(handler: Handler): Promise<string> {
  const server = createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const secretOf = (tag: string) => sha256(tag).slice(0, 32);

/** It has one repository, `org/tool`. With `token` it is private. */
export async function startForge(token?: string) {
  const releases = new Map<string, Published>();
  const requests: { origin: 'api' | 'storage'; path: string; authorization?: string }[] = [];
  /** Each answers one of the next requests to the API, in its place. */
  const mishaps: Handler[] = [];
  const record = (origin: 'api' | 'storage', { url = '', headers }: IncomingMessage) =>
    requests.push({ origin, path: url, authorization: headers.authorization });

  const storage = await listen((request, response) => {
    record('storage', request);
    const [, tag = '', file = ''] = decodeURIComponent(request.url ?? '').split('/');
    const content = releases.get(tag)?.files.get(file);
    response.writeHead(content === undefined ? 404 : 200).end(content);
  });

  const url: string = await listen((request, response) => {
    record('api', request);
    const mishap = mishaps.shift();
    if (mishap) return mishap(request, response);
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(404).end();
    const { pathname, searchParams } = new URL(request.url ?? '', url);
    if (pathname === '/github.com/org/tool/index.json') {
      const index = Object.fromEntries(Array.from(releases, ([tag, { files }]) => [tag, [...files.keys()]]));
      return response.end(JSON.stringify({ index_version: 1, releases: index }));
    }
    const isGithub = pathname === '/repos/org/tool/releases';
    if (isGithub || pathname === '/projects/org%2Ftool/releases') {
      const page = Number(searchParams.get('page') ?? 1);
      if (page * PAGE_SIZE < releases.size) {
        response.setHeader(
          'link',
          `<${url}${pathname}?page=1>; rel="first", <${url}${pathname}?page=${page + 1}>; rel="next"`,
        );
      }
      const listed = [...releases].slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
      return response.end(JSON.stringify(listed.map(([tag, release]) => describe(tag, release, isGithub))));
    }
    const [, place, secret, name] =
      /^\/(-\/project\/1|projects\/org%2Ftool)\/uploads\/(\w+)\/(.+)/.exec(pathname) ?? [];
    const tag = [...releases.keys()].find((each) => secretOf(each) === secret);
    // The web route does not look at a token.
    if (tag && (!token || place !== '-/project/1'))
      return response.writeHead(302, { location: `${storage}/${tag}/${name}` }).end();
    const [, route, file] = /^\/(assets|download|github\.com\/org\/tool)(\/.*)/.exec(pathname) ?? [];
    if (!file || (route === 'download' && token)) return response.writeHead(404).end();
    if (route === 'assets' && request.headers.accept !== 'application/octet-stream') return response.end('{}');
    return response.writeHead(302, { location: storage + file }).end();
  });

  function describe(tag: string, { files, draft = false, prerelease = false }: Published, isGithub: boolean) {
    const assets = Array.from(files.keys(), (name) => ({
      name,
      url: `${url}/assets/${tag}/${name}`,
      browser_download_url: `${url}/download/${tag}/${name}`,
    }));
    const links = assets.map(({ name }) => ({ name, url: `${url}/-/project/1/uploads/${secretOf(tag)}/${name}` }));
    return isGithub
      ? { tag_name: tag, draft, prerelease, assets }
      : { tag_name: tag, upcoming_release: draft, assets: { links } };
  }

  /** `archive` replaces this platform's. */
  function publish(version: string, archive?: Buffer): Published {
    const archives = [THIS_PLATFORM, OTHER_PLATFORM].map((platform) => {
      const usual = archiveOf(
        { path: 'README.md', content: 'Text' },
        { path: 'tool', content: programOf(version, platform) },
      );
      return [`tool_${version}_${platform}.tar.gz`, (platform === THIS_PLATFORM && archive) || usual] as const;
    });
    const checksums = archives.map(([name, content]) => `${sha256(content)}  ${name}\r\n`).join('');
    const release = {
      files: new Map<string, string | Buffer>([...archives, [`tool_${version}_checksums.txt`, checksums]]),
    };
    releases.set(`v${version}`, release);
    return release;
  }

  return { url, releases, requests, mishaps, publish };
}
