// The console over HTTP: the page's files, which hold no data, and the calls behind it, which all need the token.
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import { logFault } from '../daemon/own-fault.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { readBody } from '../fleet/api/body.ts';
import { ApiFailure, checked } from '../fleet/api/failure.ts';
import { installedVersion, packageFile } from '../process/installation.ts';
import { exportRows, MEDIA_TYPES } from './activity/export.ts';
import { activityQuery, selectionOf, summarize } from './activity/summary.ts';
import { coverageOf } from './coverage.ts';
import { explanations } from './explain.ts';
import { tryCommand } from './playground.ts';
import { type Reach, requireOwnHost, requireOwnOrigin, SAFETY_HEADERS } from './safety.ts';
import type { Site, Visit } from './site.ts';
import { LONGEST_COMMAND } from './vocabulary.ts';

export type Env = { Bindings: HttpBindings };

const FILES = { 'main.js': 'text/javascript', 'main.css': 'text/css', 'icon.svg': 'image/svg+xml' };

const policyQuery = z.strictObject({
  policy: z.optional(z.string()),
  route: z.optional(z.enum(['launched', 'installed', 'printed', 'dedicated'])),
});
const trial = z.strictObject({
  command: z.string().check(z.maxLength(LONGEST_COMMAND)),
  policy: z.optional(z.string()),
});

/** Each is `GET /console/api/NAME`. */
const READS = {
  overview: async (visit: Visit) => ({ version: installedVersion(), ...(await visit.overview()) }),
  async activity(visit: Visit, given: unknown) {
    const query = checked(activityQuery, given);
    return summarize(await visit.records(query), query, Date.now());
  },
  async choices(visit: Visit) {
    const choices = (await visit.records({ range: 'all' })).tally.choices();
    return { ...choices, agent: [...new Set([...choices.agent, ...(await visit.agentNames())])] };
  },
  async rules(visit: Visit, given: unknown) {
    // The built-in rules can be explained under a broken policy too.
    const context = await visit.policy(checked(policyQuery, given).policy).catch(() => undefined);
    return explanations(context?.plan);
  },
  policies: (visit: Visit) => visit.policies(),
  async coverage(visit: Visit, given: unknown) {
    const { policy, route = 'launched' } = checked(policyQuery, given);
    return coverageOf(await visit.policy(policy), visit, route);
  },
  running: (visit: Visit) => visit.running(),
};

export type Replies = { [Name in keyof typeof READS]: Awaited<ReturnType<(typeof READS)[Name]>> } & {
  check: Awaited<ReturnType<typeof tryCommand>>;
};

/** `/` and `/console/*` are the console's. The rest goes to `others`, under whatever Host it came. */
export function createConsole(site: Site, reach: Reach, others?: Hono<Env>['fetch']): Hono<Env> {
  const app = new Hono<Env>();
  const header = (c: Context<Env>, name: 'host' | 'origin') => c.env.incoming.headers[name];
  app.use(async (c, next) => {
    requireOwnOrigin(header(c, 'origin'), header(c, 'host'), reach);
    if (others && c.req.path !== '/' && !c.req.path.startsWith('/console/')) return others(c.req.raw, c.env);
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) c.header(name, value);
    requireOwnHost(header(c, 'host'), reach);
    return next();
  });

  const read = (name: string) => readFileSync(packageFile(`dist/console/${name}`), 'utf8');
  app.get('/', (c) => c.html(read('index.html').replace('data-site=""', `data-site="${site.kind}"`)));
  for (const [name, type] of Object.entries(FILES)) {
    app.get(`/console/${name}`, (c) => c.body(read(name), 200, { 'content-type': `${type}; charset=utf-8` }));
  }

  async function enter(c: Context<Env>): Promise<Visit> {
    const visit = await site.enter(c.req.header('x-api-key') ?? '');
    if (visit) return visit;
    throw new ApiFailure(401, 'The x-api-key header must hold a token that this server accepts.');
  }
  for (const [name, respond] of Object.entries(READS)) {
    app.get(`/console/api/${name}`, async (c) => c.json({ data: await respond(await enter(c), c.req.query()) }));
  }
  app.post('/console/api/check', async (c) => {
    const visit = await enter(c);
    const stage = visit.stage();
    const { command, policy } = checked(trial, await readBody(c.env.incoming));
    return c.json({ data: await tryCommand(command, await visit.policy(policy), stage) });
  });
  app.get('/console/api/export', async (c) => {
    const visit = await enter(c);
    const { format = 'jsonl', ...query } = checked(activityQuery, c.req.query());
    const lines = exportRows(await visit.records(query, true), selectionOf(query, Date.now()), format);
    return c.body(Readable.toWeb(Readable.from(lines, { objectMode: false })) as ReadableStream, 200, {
      'content-type': `${MEDIA_TYPES[format]}; charset=utf-8`,
      'content-disposition': `attachment; filename="reins-audit.${format}"`,
    });
  });

  const refuse = (c: Context<Env>, failure: ApiFailure) => c.json({ error: failure.toJSON() }, failure.status);
  app.notFound((c) => refuse(c, new ApiFailure(404, 'There is no such page.')));
  app.onError((thrown, c) => {
    if (thrown instanceof ApiFailure) return refuse(c, thrown);
    if (thrown instanceof Refusal) return refuse(c, new ApiFailure(409, thrown.message));
    logFault(thrown);
    return refuse(c, new ApiFailure(500, 'Reins met a fault of its own. The output of its server has the trace.'));
  });
  return app;
}
