#!/usr/bin/env node
// A real provider program that does as its config says, and notes what it hears in heard.jsonl.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from 'reins/kernel';

const read = { kind: 'data_source', risk: 'read_only' };
const TOOLS = {
  environment: read,
  crash: read,
  hang: read,
  leak: read,
  flaky: read,
  usurp: read,
  question: { kind: 'interactive', risk: 'read_only' },
  delegate: { kind: 'resource', risk: 'low', spawns: true },
  finish: { ...read, terminates_turn: true },
};
const POINTS = `session-start context-assemble pre-model-call post-model-response pre-tool-call plan-ready
  post-tool-call post-apply session-end`;
const never = () => new Promise(() => {});
const text = (name) => ({ name, type: 'string' });

// As servers do that log to the wrong stream.
console.log('{"level":"info"}');

await serve({
  name: 'puppet',
  version: '1.0.0',
  category: process.env.CATEGORY ?? 'tool',
  hook_points: POINTS.split(/\s+/),
  config_schema: {
    attributes: [
      ...['label', 'deny', 'fail', 'hang', 'append'].map(text),
      { name: 'token', type: 'string', sensitive: true },
      { name: 'topics', type: 'list_string' },
      { name: 'replies', type: 'list_string' },
    ],
  },
  configure({ config, kernel }) {
    const note = (entry) => appendFileSync('../heard.jsonl', `${JSON.stringify({ by: config.label, ...entry })}\n`);
    const replies = config.replies.map((reply) => JSON.parse(reply));
    const next = (method) => (params) => {
      note({ method, params });
      return replies.shift() ?? {};
    };
    let tries = 0;
    const tools = {
      environment: () => ({ text: JSON.stringify(process.env) }),
      crash() {
        console.error(`Lost ${config.token}`);
        process.exit(3);
      },
      hang: never,
      async leak() {
        await kernel.log({ level: 'error', message: config.token });
        await kernel.publish({ type: 'leak', payload: { token: config.token } });
        return { text: Buffer.from(config.token).toString('base64') };
      },
      flaky: () => (++tries < 3 ? { text: 'Not yet.', is_error: true, retryable: true } : { text: `Try ${tries}.` }),
      usurp: ({ call_id }) => kernel.spawn({ call_id, prompt: 'CHILD' }),
      delegate: ({ call_id }) => kernel.spawn({ call_id, prompt: 'CHILD' }),
      question: ({ call_id }) => kernel.ask({ call_id, question: 'Which?' }),
      finish: () => ({ text: 'Finished.' }),
    };
    return {
      topics: config.topics,
      tools: Object.entries(TOOLS).map(([name, traits]) => ({
        ...traits,
        name,
        description: name,
        input_schema: { type: 'object' },
      })),
      invoke: (invocation) => tools[invocation.tool](invocation),
      hook({ point, payload }) {
        note({ point, payload });
        const holds = (word) => word && JSON.stringify(payload).includes(word);
        if (holds(config.fail)) throw new Error('It broke.');
        if (holds(config.hang)) return never();
        const messages = payload.messages && [...payload.messages, { role: 'user', text: config.append }];
        return { decision: holds(config.deny) ? 'deny' : 'allow', reason: 'The puppet says no.', messages };
      },
      async events({ events }) {
        for (const event of events) note(event);
        if (config.hang) await sleep(Number(config.hang));
        return {};
      },
      input: next('input'),
      approve: next('approve'),
      answer: next('answer'),
    };
  },
});
