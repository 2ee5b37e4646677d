import { readFileSync } from 'node:fs';
import { type LoadOptions, loadAgentFile } from '../../src/config/agent/load.ts';
import type { AgentFile } from '../../src/config/agent/model.ts';
import { isList, isObject, type Value } from '../../src/config/hcl/values.ts';
import type { Diagnostic } from '../../src/diagnostics/diagnostic.ts';
import { formatPath } from '../../src/diagnostics/render.ts';
import { BUILTIN_SCHEMAS } from '../../src/kernel/builtins/schemas.ts';

export interface Case {
  readonly id: string;
  readonly text: string;
  readonly env?: Record<string, string>;
  readonly valid: boolean;
  readonly names?: string;
  readonly never?: string;
}

/** Model-labelled, but for the syntax verdicts, which are those of HashiCorp's parser. */
export const CASES: readonly Case[] = readFileSync(new URL('cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

export function load(text: string, options: Partial<LoadOptions> = {}) {
  return loadAgentFile(Buffer.from(text), { file: 'agent.hcl', env: {}, builtinSchemas: BUILTIN_SCHEMAS, ...options });
}

export function agentOf(text: string, options?: Partial<LoadOptions>): AgentFile {
  const { agent, diagnostics } = load(text, options);
  if (!agent) throw new Error(brief(diagnostics).join('\n'));
  return agent;
}

/** Such as `wrong_type settings.telemetry`, with `warning` before a warning. */
export function brief(diagnostics: readonly Diagnostic[]): string[] {
  return diagnostics.map(({ severity, code, path = [] }) =>
    `${severity === 'warning' ? 'warning ' : ''}${code} ${formatPath(path)}`.trim(),
  );
}

/** A block with one item a line. */
export const block = (header: string, ...items: string[]) => `${header} {\n${items.join('\n')}\n}\n`;

export const declare = (...names: string[]) =>
  block('required_providers', ...names.map((name) => `${name} = { source = "github.com/org/${name}", version = "1" }`));

export function plain(value: Value): unknown {
  if (isList(value)) return value.map(plain);
  return isObject(value) ? Object.fromEntries(Array.from(value, ([key, item]) => [key, plain(item)])) : value;
}
