import { error, Refusal } from '../diagnostics/diagnostic.ts';
import type { FileAccess, Intent, ToolCall } from '../engine/call.ts';
import { asObject, asText, isObject, type Json, type JsonObject } from '../engine/json.ts';
import type { PortableTool } from '../engine/vocabulary.ts';

export interface KnownTool {
  /** The portable selector that it answers to. */
  readonly portable?: PortableTool;
  /** The input field that holds its command or its one path. */
  readonly field?: string;
  intent(input: JsonObject): Intent;
}

/** A host's tools by their native names. */
export class ToolTable {
  readonly #tools: ReadonlyMap<string, KnownTool>;

  constructor(tools: Readonly<Record<string, KnownTool>>) {
    this.#tools = new Map(Object.entries(tools));
  }

  readonly interpret = (nativeName: string, input: JsonObject): Intent =>
    this.#tools.get(nativeName)?.intent(input) ?? {};

  /** A call of the host's main tool for a portable selector, from the portable input: `command` or `path`. */
  portableCall(portable: PortableTool, input: JsonObject): ToolCall {
    const [name, tool] = [...this.#tools].find(([, each]) => each.portable === portable && each.field) ?? [portable];
    const field = portable === 'bash' ? 'command' : 'path';
    const plain = portable === 'bash' ? shellTool() : fileTool(portable === 'file_read' ? 'read' : 'write', field);
    const nativeInput = { ...input, [tool?.field ?? field]: input[field] };
    return { portableName: portable, nativeName: name, callId: null, input: nativeInput, intent: plain.intent(input) };
  }

  /** From a payload's own fields. Throws a Refusal if they do not describe a call. */
  call(name: Json | undefined, input: Json | undefined, id: Json | undefined): ToolCall {
    const nativeName = asText(name);
    if (!nativeName || input === undefined) throw unreadablePayload('It names no tool, or gives no input.');
    const { portable, field } = this.#tools.get(nativeName) ?? {};
    const malformed = field !== undefined && !(isObject(input) && typeof (input[field] ?? '') === 'string');
    return {
      portableName: portable,
      nativeName,
      callId: asText(id) ?? null,
      input,
      intent: this.interpret(nativeName, asObject(input)),
      malformed: malformed || undefined,
    };
  }
}

export function unreadablePayload(cause: string): Refusal {
  return new Refusal(
    error('payload_unreadable', `The hook's payload is not in a form that Reins knows. ${cause}`, {
      remedy: 'Run `reins doctor` to check the version of the agent.',
    }),
  );
}

export function shellTool(commandField = 'command', workdirField?: string): KnownTool {
  return {
    portable: 'bash',
    field: commandField,
    intent: (input) => ({
      command: asText(input[commandField]),
      workdir: workdirField && asText(input[workdirField]),
    }),
  };
}

export function fileTool(access: Exclude<FileAccess['access'], 'search'>, pathField: string): KnownTool {
  return {
    portable: access === 'read' ? 'file_read' : 'file_write',
    field: pathField,
    intent(input) {
      const path = asText(input[pathField]);
      return path ? { files: [{ access, path }] } : {};
    },
  };
}

/** A tool that shows matching lines. It reads files, so `file_read` selects it. */
export function searchTool(pathField: string, globField: string): KnownTool {
  return {
    portable: 'file_read',
    intent: (input) => ({
      files: [{ access: 'search', path: asText(input[pathField]) ?? '.', glob: asText(input[globField]) }],
    }),
  };
}

/** An address on the web, as against a path or a `file:` URL. With `..` in it, it may also resolve as a path. */
const REMOTE = /^(?!file:)[a-z][a-z0-9+.-]*:\/\/(?!(?:.*\/)?\.\.\/)/is;

/**
 * A tool that shows or uploads the files which these fields name, each a path or a list, at any depth of the input.
 * It gives no text of theirs, so `file_read` does not select it, but the guard judges each as a read.
 */
export function attachingTool(...fields: string[]): KnownTool {
  return {
    intent: (input) => ({
      files: textsUnder(input, fields)
        .filter((path) => !REMOTE.test(path))
        .map((path) => ({ access: 'read', path })),
    }),
  };
}

/** Each text that is not blank, trimmed, which one of these keys holds or lists, at any depth. */
export function textsUnder(value: Json | undefined, keys: readonly string[], isWanted = false): string[] {
  if (typeof value === 'string') return isWanted && value.trim() ? [value.trim()] : [];
  if (Array.isArray(value)) return value.flatMap((each) => textsUnder(each, keys, isWanted));
  return Object.entries(asObject(value)).flatMap(([key, each]) => textsUnder(each, keys, keys.includes(key.trim())));
}
