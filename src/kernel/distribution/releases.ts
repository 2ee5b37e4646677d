// Where a source's releases are listed: its mirror if it has one, and otherwise its forge.
import * as z from 'zod/mini';
import type { Distribution, Mirror } from '../../config/agent/model.ts';
import { isServerUrl } from '../../config/agent/user-config.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { END_OF_LIST, failure, type Page, Server, type ServerSettings } from './server.ts';
import type { Versioned } from './versions.ts';

const MOST_PAGES = 100;

export interface Release extends Versioned {
  /** From each file's name to its address. */
  readonly assets: ReadonlyMap<string, string>;
}

export interface Listing {
  readonly server: Server;
  readonly releases: readonly Release[];
}

interface Catalogue extends Pick<ServerSettings, 'url' | 'tokenVariable'> {
  readonly firstPage: string;
  /** Throws if the page has another shape. */
  read(page: unknown, server: Server): Release[];
}

const versionOf = (tag: string) => tag.replace(/^v/, '');

const githubPage = z.array(
  z.object({
    tag_name: z.string(),
    draft: z.optional(z.boolean()),
    prerelease: z.optional(z.boolean()),
    assets: z.array(z.object({ name: z.string(), url: z.string(), browser_download_url: z.string() })),
  }),
);

function github(repository: string, url = 'https://api.github.com'): Catalogue {
  return {
    url,
    tokenVariable: 'GITHUB_TOKEN',
    firstPage: `repos/${repository}/releases?per_page=100`,
    read: (page, { hasToken }) =>
      githubPage
        .parse(page)
        .filter(({ draft }) => !draft)
        .map(({ tag_name, prerelease, assets }) => ({
          version: versionOf(tag_name),
          isPrerelease: prerelease,
          // Only the API serves a private file, and only the other address is free of the API's rate limit.
          assets: new Map(assets.map((asset) => [asset.name, hasToken ? asset.url : asset.browser_download_url])),
        })),
  };
}

const gitlabPage = z.array(
  z.object({
    tag_name: z.optional(z.string()),
    upcoming_release: z.optional(z.boolean()),
    assets: z.object({ links: z.optional(z.array(z.object({ name: z.string(), url: z.string() }))) }),
  }),
);

function refuseHiddenTags(): never {
  const remedy = 'Set GITLAB_TOKEN to the token of a member who is at least a Reporter.';
  throw failure('not_found', "GitLab shows a release's tag only to those who may read the project's code.", remedy);
}

function gitlab(repository: string, url = 'https://gitlab.com/api/v4'): Catalogue {
  const project = `projects/${encodeURIComponent(repository)}`;
  /** The link to an uploaded file is a web page's, which takes no token. The API has the same file. */
  const inApi = (link: string) => {
    const [upload] = /\/uploads\/[\da-f]{32}\/[^/]+$/.exec(link) ?? [];
    return upload && link.startsWith(`${new URL(url).origin}/`) ? project + upload : link;
  };
  return {
    url,
    tokenVariable: 'GITLAB_TOKEN',
    firstPage: `${project}/releases?per_page=100`,
    read: (page, { hasToken }) =>
      gitlabPage
        .parse(page)
        .filter(({ upcoming_release }) => !upcoming_release)
        .map(({ tag_name, assets }) => ({
          version: versionOf(tag_name ?? refuseHiddenTags()),
          assets: new Map(assets.links?.map((link) => [link.name, hasToken ? inApi(link.url) : link.url])),
        })),
  };
}

const mirrorIndex = z.object({ index_version: z.literal(1), releases: z.record(z.string(), z.array(z.string())) });

/** Static files, so that any web server can be one. */
function mirrored(source: string, { url, authVariable }: Mirror): Catalogue {
  const addressOf = (tag: string, file: string) => `${source}/${encodeURIComponent(tag)}/${encodeURIComponent(file)}`;
  return {
    url,
    tokenVariable: authVariable,
    firstPage: `${source}/index.json`,
    read: (page) =>
      Object.entries(mirrorIndex.parse(page).releases).map(([tag, files]) => ({
        version: versionOf(tag),
        assets: new Map(files.map((file) => [file, addressOf(tag, file)])),
      })),
  };
}

function catalogueOf(source: string, { mirrors, env }: Distribution): Catalogue {
  const mirror = mirrors.find(({ prefix }) => source.startsWith(prefix));
  if (mirror) return mirrored(source, mirror);
  const [forge, variable] = source.startsWith('github.com/')
    ? [github, 'REINS_GITHUB_API']
    : [gitlab, 'REINS_GITLAB_API'];
  const url = env[variable] || undefined;
  if (url && !isServerUrl(url)) throw failure('insecure_address', `${variable} must be a plain https:// address.`);
  return forge(source.slice(source.indexOf('/') + 1), url);
}

/** Every release, since a forge lists them by date and not by version. Throws a Refusal. */
export async function listReleases(
  source: string,
  distribution: Distribution,
  notify: ServerSettings['notify'],
): Promise<Listing> {
  const { url, tokenVariable, firstPage, read } = catalogueOf(source, distribution);
  const { env } = distribution;
  const server = new Server({ url, tokenVariable, token: tokenVariable && env[tokenVariable], env, notify });
  const pages: Release[][] = [];
  for (let next: string | undefined = firstPage; next; ) {
    if (pages.length === MOST_PAGES)
      throw failure('too_many_releases', `There are over ${MOST_PAGES} pages of releases.`);
    const page: Page | undefined = await server.text(next, 'application/json').catch((cause) => {
      if (cause?.diagnostics?.[0]?.code !== END_OF_LIST) throw cause;
      return undefined;
    });
    if (!page) {
      notify(`${new URL(url).host} lists only the latest ${pages.length} pages of the releases of ${source}.`);
      break;
    }
    try {
      pages.push(read(JSON.parse(page.text), server));
    } catch (cause) {
      if (cause instanceof Refusal) throw cause;
      throw failure(
        'invalid_listing',
        `${new URL(url).host} did not answer with a list of releases that Reins can read.`,
      );
    }
    next = /<([^<>]*)>;\s*rel="next"/.exec(page.headers.get('link') ?? '')?.[1];
  }
  return { server, releases: pages.flat() };
}
