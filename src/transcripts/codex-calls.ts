// Codex records a call as the model made it, and shows its hooks another form: `Bash` or `apply_patch`, with a `command`.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { asObject, asText, type Json, type JsonObject } from '../engine/json.ts';
import { quoteForShell } from '../process/quote.ts';

export interface HookCall {
  readonly callId: string | undefined;
  readonly tool: string;
  readonly input: Json;
  readonly workdir?: string;
}

type Use = Omit<HookCall, 'callId'>;

const SHELL_TOOLS = ['exec_command', 'shell', 'shell_command', 'container.exec'];
const SHELLS = ['sh', 'bash', 'zsh'];

/** From a command line, or from the words of one. */
function shellUse(command: Json | undefined, workdir: Json | undefined): Use {
  const use = (tool: string, text: string) => ({ tool, input: { command: text }, workdir: asText(workdir) });
  if (typeof command === 'string') return use('Bash', command);
  if (!Array.isArray(command) || !command.every((word) => typeof word === 'string'))
    throw new Error('A shell call has a command.');
  const [program = '', second = '', script = ''] = command;
  if (command.length === 2 && /^apply_?patch$/.test(program)) return use('apply_patch', second);
  const isScript = command.length === 3 && SHELLS.includes(basename(program)) && /^-l?c$/.test(second);
  return use('Bash', isScript ? script : command.map(quoteForShell).join(' '));
}

function functionUse({ name, namespace, arguments: text }: JsonObject): Use {
  const tool = asText(name);
  if (!tool) throw new Error('A function call has a name.');
  const input: Json = JSON.parse(asText(text) ?? '{}');
  const fields = asObject(input);
  const server = /^(mcp__.*?)(__)?$/.exec(asText(namespace) ?? '')?.[1];
  if (server) return { tool: `${server}__${tool}`, input };
  if (SHELL_TOOLS.includes(tool)) return shellUse(fields.cmd ?? fields.command, fields.workdir);
  return { tool, input: tool === 'apply_patch' ? { command: fields.input } : input };
}

/** The call that an item of the model's output makes, if it makes one that hooks are shown. */
export function hookCallOf(item: JsonObject): HookCall | undefined {
  const callId = asText(item.call_id ?? item.id);
  switch (item.type) {
    case 'function_call':
      return { callId, ...functionUse(item) };
    case 'local_shell_call': {
      const { command, working_directory } = asObject(item.action);
      return { callId, ...shellUse(command, working_directory) };
    }
    case 'custom_tool_call':
      return item.name === 'apply_patch' ? { callId, tool: 'apply_patch', input: { command: item.input } } : undefined;
    default:
      return undefined;
  }
}

const PATCH_HEADERS: Readonly<Record<string, string>> = { add: 'Add', delete: 'Delete' };

/** A call made by a script in the `exec` tool. Only its completion is recorded, and of a patch only what it changed. */
export function nestedCallOf(item: JsonObject): HookCall | undefined {
  const callId = asText(item.id);
  if (!callId?.startsWith('exec-')) return undefined;
  if (item.type === 'CommandExecution') {
    const cwd = asText(item.cwd);
    return { callId, ...shellUse(item.command, cwd?.startsWith('file:') ? fileURLToPath(cwd) : cwd) };
  }
  if (item.type === 'McpToolCall')
    return { callId, tool: `mcp__${item.server}__${item.tool}`, input: item.arguments ?? {} };
  if (item.type !== 'FileChange') return undefined;
  const headers = Object.entries(asObject(item.changes)).flatMap(([path, change]) => {
    const { type, move_path } = asObject(change);
    const header = `*** ${PATCH_HEADERS[String(type)] ?? 'Update'} File: ${path}`;
    return move_path ? [header, `*** Move to: ${move_path}`] : header;
  });
  return {
    callId,
    tool: 'apply_patch',
    input: { command: ['*** Begin Patch', ...headers, '*** End Patch'].join('\n') },
  };
}
