import type { JsonObject } from '../../engine/json.ts';
import type { CallContext, Invocation, Running, ToolOutput, ToolSpec } from '../protocol.ts';

export interface BuiltinTool<Input = never> extends Omit<ToolSpec, 'input_schema'> {
  readonly required: Readonly<Record<string, JsonObject>>;
  readonly optional?: Readonly<Record<string, JsonObject>>;
  /** The kernel has checked the input against the fields. What it throws is the model's error result. */
  run(input: Input, call: CallContext & Invocation): string | ToolOutput | Promise<string | ToolOutput>;
  preview?(input: Input): string | Promise<string>;
}

export const text = (description: string) => ({ type: 'string', description });
export const count = (description: string) => ({ type: 'integer', minimum: 1, description });
export const flag = (description: string) => ({ type: 'boolean', description });

/** The part of a provider that serves these tools. */
export function toolset(...tools: readonly BuiltinTool[]): Running {
  const named = (name: string) => tools.find((tool) => tool.name === name);
  return {
    tools: tools.map(({ required, optional, run: _run, preview: _preview, ...spec }) => ({
      ...spec,
      input_schema: {
        type: 'object',
        properties: { ...required, ...optional },
        required: Object.keys(required),
        additionalProperties: false,
      },
    })),
    async invoke(invocation, call) {
      const output = (await named(invocation.tool)?.run(invocation.input as never, { ...call, ...invocation })) ?? '';
      return typeof output === 'string' ? { text: output } : output;
    },
    preview: async ({ tool, input }) => ({ text: (await named(tool)?.preview?.(input as never)) ?? '' }),
  };
}
