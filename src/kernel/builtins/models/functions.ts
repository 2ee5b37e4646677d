import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { asObject } from '../../../engine/json.ts';
import type { CompletionRequest } from '../../protocol.ts';

/**
 * A tool in the AI SDK's form. MCP allows schemas for which an API refuses the whole request: OpenAI one without
 * `properties`, and Anthropic too one that combines others at its top. Such a rule moves to the description, and the
 * kernel still checks each input against the tool's own schema.
 */
export function functionOf(
  { name, description, input_schema }: CompletionRequest['tools'][number],
  strict: false | undefined,
): LanguageModelV3FunctionTool {
  const { anyOf, oneOf, allOf, not, enum: listed, ...plain } = input_schema;
  const rule = JSON.stringify({ anyOf, oneOf, allOf, not, enum: listed });
  const parts = [anyOf, oneOf, allOf, plain].flat().map((schema) => asObject(asObject(schema).properties));
  return {
    type: 'function',
    name,
    description: rule === '{}' ? description : `${description}\nThe input must also fit this JSON Schema: ${rule}`,
    inputSchema: { ...plain, type: 'object', properties: Object.assign({}, ...parts) },
    strict,
  };
}
