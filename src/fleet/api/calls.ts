// An Agent's tool calls. They are recorded where it runs, so each of these asks there.
import * as z from 'zod/mini';
import { VERDICTS } from '../../audit/verdicts.ts';
import { keysOf } from '../agent-keys.ts';
import { blockView, callView } from '../views.ts';
import { requireAgent } from './agents.ts';
import { ApiFailure } from './failure.ts';
import { changing, limitSchema, reading, USUAL_LIMIT } from './route.ts';

const word = z.optional(z.string().check(z.maxLength(200)));
const byTime = (one: { time: number }, other: { time: number }) => one.time - other.time;
const dated = <Row extends { time: number }>(row: Row) => ({ ...row, time: new Date(row.time).toISOString() });

export const callRoutes = [
  reading({
    at: 'GET ~/agents/:id/calls',
    action: 'agent.calls',
    summary: "Read the newest rows of an Agent's own audit, oldest first. It outlives the Agent's revisions.",
    query: z.strictObject({
      limit: limitSchema,
      since: z.optional(z.iso.datetime({ offset: true })),
      verdict: z.optional(z.enum(VERDICTS)),
      ...{ session: word, event: word, tool: word, rule: word },
    }),
    view: z.array(callView),
    async handle(call) {
      const { limit, since, ...matched } = call.query;
      const last = Number(limit ?? USUAL_LIMIT);
      const filter = { ...matched, since: since === undefined ? undefined : Date.parse(since) };
      const agent = await requireAgent(call, call.id);
      const rows = (await call.driver.ask(agent, { method: 'audit', args: { filter, last } })).flat();
      return rows
        .sort(byTime)
        .slice(-last)
        .map((row) => ({ ...dated(row), steps: JSON.parse(row.steps) }));
    },
  }),
  reading({
    at: 'GET ~/agents/:id/blocks',
    action: 'agent.blocks',
    summary: "List a running Agent's recent blocks. They show the calls themselves, so this needs a write key.",
    needsWriteKey: true,
    view: z.array(blockView),
    async handle(call) {
      const agent = await requireAgent(call, call.id);
      if (agent.runtime.state === 'stopped') return [];
      return (await call.driver.ask(agent, { method: 'blocks', args: {} })).flat().sort(byTime).map(dated);
    },
  }),
  changing({
    at: 'POST ~/agents/:id/blocks/:part/allow',
    action: 'agent.allow',
    summary: 'Let that call through: once, within ten minutes, or its rule and target for its session.',
    body: z.strictObject({ scope: z.optional(z.enum(['once', 'session'])) }),
    handle: (call) => requireAgent(call, call.id),
    async afterwards(call) {
      const { driver, part, body } = call;
      const question = { method: 'allow', args: { id: part, scope: body.scope ?? 'once' } } as const;
      if (!(await driver.ask(await requireAgent(call, call.id), question)).includes(true)) {
        throw new ApiFailure(404, 'This Agent has no recent block with that id.');
      }
    },
  }),
  changing({
    at: 'POST ~/agents/:id/token',
    action: 'agent.token',
    summary: "Give the token or password that is generated for an Agent's gateway. Each time is audited.",
    view: z.object({ token: z.string() }),
    async handle(call) {
      const { id } = await requireAgent(call, call.id);
      // A dry run leaves no row in the audit.
      return { token: call.isDryRun ? '' : keysOf(call.vault, id).gateway };
    },
  }),
];
