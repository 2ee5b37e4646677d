// What each built-in takes in its `provider` block. `validate` loads this file, so it imports no code.
import type { ConfigAttribute, ConfigSchema } from '../../config/agent/model.ts';

const optional = (
  name: string,
  type: ConfigAttribute['type'],
  description: string,
  fallback?: unknown,
): ConfigAttribute => ({
  name,
  type,
  description,
  ...(fallback !== undefined && { default_json: JSON.stringify(fallback) }),
});

const required = (attribute: ConfigAttribute): ConfigAttribute => ({ ...attribute, required: true });

/** A price may be 0, so this stands for one that was not given. */
export const NO_PRICE = -1;

/** A maker's API has a usual address and needs a key. Any other needs an address, and may have no key. */
function modelAttributes(usualUrl?: string): ConfigAttribute[] {
  const key = { ...optional('api_key', 'string', 'The key for the API.'), sensitive: true };
  const url = optional('base_url', 'string', 'Where the API is.', usualUrl);
  return [
    ...(usualUrl ? [required(key), url] : [key, required(url)]),
    { ...optional('headers', 'map_string', 'More request headers, such as for a gateway.'), sensitive: true },
    optional(
      'max_output_tokens',
      'number',
      "The longest reply. By default the API's own limit, or 4,096 for a model that the Anthropic client does not know.",
    ),
    optional('context_window', 'number', 'In tokens. By default the published size, if there is one.'),
    optional('supports_tools', 'bool', 'Whether its models can call tools.', true),
    optional('input_price', 'number', 'USD for a million input tokens, in place of the published price.', NO_PRICE),
    optional('output_price', 'number', 'USD for a million output tokens.', NO_PRICE),
  ];
}

const roots = optional('roots', 'list_string', 'The folders that it may reach. By default the project.');
const tokenBudget = (tokens: number) =>
  optional('token_budget', 'number', 'The most that it adds to a request.', tokens);

const ATTRIBUTES = {
  anthropic: modelAttributes('https://api.anthropic.com/v1'),
  openai: modelAttributes('https://api.openai.com/v1'),
  google: modelAttributes('https://generativelanguage.googleapis.com/v1beta'),
  'openai-compatible': modelAttributes(),
  shell: [optional('max_timeout_ms', 'number', 'The longest time that the model may ask for a command.', 600_000)],
  filesystem: [roots],
  search: [roots],
  subagents: [optional('profiles', 'list_string', 'The profiles that a sub-agent may have. By default any.')],
  instructions: [
    tokenBudget(8000),
    optional('paths', 'list_string', 'Globs for the files to read.', ['AGENTS.md', 'CLAUDE.md']),
  ],
  memory: [tokenBudget(2000), optional('directory', 'string', 'Holds a file for each note.', '.agent/memory')],
  commands: [required(optional('prompts', 'map_string', 'The prompt that each slash command stands for.'))],
  terminal: [],
  mcp: [
    required(optional('command', 'string', 'The program of an MCP server that speaks on stdio.')),
    optional('args', 'list_string', 'Its arguments.'),
    { ...optional('secrets', 'map_string', 'Variables for this server alone.'), sensitive: true },
    optional('read_only_tools', 'list_string', 'The tools that change nothing, and so need no approval.'),
  ],
} satisfies Record<string, ConfigAttribute[]>;

export type BuiltinName = keyof typeof ATTRIBUTES;

/** By source, such as `builtin/shell`. */
export const BUILTIN_SCHEMAS: ReadonlyMap<string, ConfigSchema> = new Map(
  Object.entries(ATTRIBUTES).map(([name, attributes]) => [`builtin/${name}`, { attributes }]),
);
