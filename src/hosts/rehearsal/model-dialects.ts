// Just enough of four model APIs to read an agent's history and to answer with one tool call or with "done".
import { asObject, type Json, type JsonObject } from '../../engine/json.ts';

export interface ScriptedCall {
  readonly name: string;
  readonly input: Json;
  /** Responses only: a free-form tool, whose input is plain text. */
  readonly custom?: boolean;
  readonly namespace?: string;
}

export interface Turn {
  /** Undefined ends the turn. */
  readonly call: ScriptedCall | undefined;
  readonly id: number;
  readonly model: Json | undefined;
  readonly streaming: boolean;
}

export interface Dialect {
  readonly path: RegExp;
  /** All the user's text, and each tool result so far. */
  read(body: JsonObject): { user: string; results: string[] };
  /** A string is an event stream. */
  write(turn: Turn): string | JsonObject;
}

const objects = (value: Json | undefined): JsonObject[] => (Array.isArray(value) ? value.map(asObject) : []);

function textOf(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  const text = asObject(value).text ?? value ?? '';
  return typeof text === 'string' ? text : JSON.stringify(text);
}

const stream = (events: JsonObject[], named = false) =>
  events.map((event) => `${named ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('');

const anthropic: Dialect = {
  path: /\/messages$/,
  read(body) {
    const blocks = objects(body.messages)
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : objects(content)));
    return {
      user: textOf(blocks.filter(({ type }) => type === 'text')),
      results: blocks
        .filter(({ type }) => type === 'tool_result')
        .map(({ is_error, content }: JsonObject) => `${is_error ? '[is_error] ' : ''}${textOf(content)}`),
    };
  },
  write({ call, id, model, streaming }) {
    const block = call
      ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: call.input }
      : { type: 'text', text: 'done' };
    const stop_reason = call ? 'tool_use' : 'end_turn';
    const message = {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model,
      usage: { input_tokens: 10, output_tokens: 1 },
    };
    if (!streaming) return { ...message, content: [block], stop_reason };
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
      : { type: 'text_delta', text: 'done' };
    const events = [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: call ? { ...block, input: {} } : { ...block, text: '' } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 1 } },
      { type: 'message_stop' },
    ];
    return stream(events, true);
  },
};

const responses: Dialect = {
  path: /\/responses$/,
  read: (body) => ({
    user: textOf(
      objects(body.input).flatMap(({ role, type, content }) =>
        role === 'user' || type === 'agent_message' ? [content ?? ''] : [],
      ),
    ),
    results: objects(body.input)
      .filter(({ type }) => /(call|search)_output$/.test(String(type)))
      .map(({ output, tools }) => textOf(output ?? tools)),
  }),
  write({ call, id, model }) {
    const head = {
      id: `fc_${id}`,
      status: 'completed',
      call_id: `call_${id}`,
      name: call?.name,
      namespace: call?.namespace,
    };
    const done = {
      type: 'message',
      id: `msg_${id}`,
      role: 'assistant',
      content: [{ type: 'output_text', text: 'done' }],
    };
    const use = call?.custom
      ? { type: 'custom_tool_call', ...head, input: call.input }
      : { type: 'function_call', ...head, arguments: JSON.stringify(call?.input) };
    const usage = { input_tokens: 10, output_tokens: 1, total_tokens: 11 };
    const events = [
      { type: 'response.created', response: { id: `resp_${id}`, created_at: 0, model } },
      { type: 'response.output_item.added', output_index: 0, item: call ? use : { ...done, content: [] } },
      ...(call ? [] : [{ type: 'response.output_text.delta', item_id: done.id, output_index: 0, delta: 'done' }]),
      { type: 'response.output_item.done', output_index: 0, item: call ? use : done },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
    return stream(events, true);
  },
};

const chat: Dialect = {
  path: /\/chat\/completions$/,
  read(body) {
    const from = (role: string) =>
      objects(body.messages).flatMap((message) => (message.role === role ? textOf(message.content) : []));
    return { user: from('user').join('\n'), results: from('tool') };
  },
  write({ call, id, model, streaming }) {
    const use = {
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name: call?.name, arguments: JSON.stringify(call?.input) },
    };
    const message = call ? { role: 'assistant', tool_calls: [use] } : { role: 'assistant', content: 'done' };
    const finish_reason = call ? 'tool_calls' : 'stop';
    const head = { id: `chat_${id}`, created: 0, model };
    const usage = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 };
    if (!streaming)
      return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
    const chunk = { ...head, object: 'chat.completion.chunk' };
    const chunks = [
      { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
    return `${stream(chunks)}data: [DONE]\n\n`;
  },
};

const gemini: Dialect = {
  path: /generateContent$/i,
  read(body) {
    const parts = objects(body.contents).flatMap(({ role, parts }) => (role === 'user' ? objects(parts) : []));
    return {
      user: textOf(parts.filter(({ text }) => text)),
      results: parts.flatMap(({ functionResponse }) =>
        functionResponse ? JSON.stringify(asObject(functionResponse).response) : [],
      ),
    };
  },
  write({ call, streaming }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: 'done' };
    const reply = {
      candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 },
    };
    return streaming ? stream([reply]) : reply;
  },
};

export const DIALECTS: readonly Dialect[] = [anthropic, responses, chat, gemini];

/** Titles and summaries are asked for without tools. */
export function offersTools(body: JsonObject): boolean {
  return [body, ...objects(body.input)].some(({ tools }) => objects(tools).length > 0);
}
