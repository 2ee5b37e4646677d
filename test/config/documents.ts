import { readFileSync } from 'node:fs';
import { loadPlan } from '../../src/config/aw/load.ts';
import { formatPath } from '../../src/diagnostics/render.ts';
import { checkBuiltin } from '../../src/providers/config-checks.ts';

export const VALID = `apiVersion: aw/v1alpha1
kind: AWConfiguration
metadata:
  name: shop
spec:
  daemon: {startup: on_demand, endpoint: auto, state_dir: auto}
  execution:
    guarantee: native_hook
    default_event_budget_ms: 3000
  audit: {enabled: true, payload: metadata_only}
  agents:
    helper: {adapter: openclaw, argv: [openclaw]}
  providers:
    gate:
      protocol: aw-provider/v1alpha1
      transport: {type: stdio, location: agent, argv: [python3, gate.py]}
      timeout_ms: 800
      max_output_bytes: 65536
      config: {}
  events:
    tool.before:
      enabled: true
      steps:
        - {id: vet, provider: gate, operation: check, effects: [block], on_error: block}
`;

/** The valid document with each text replaced once. */
export function changed(changes: Record<string, string>, text = VALID): string {
  return Object.entries(changes).reduce((result, [from, to]) => {
    if (!result.includes(from)) throw new Error(`The document has no "${from}".`);
    return result.replace(from, () => to);
  }, text);
}

export const withConfig = (config: string) => changed({ 'config: {}': `config: ${config}` });

export const load = (text: string | Uint8Array) => loadPlan(Buffer.from(text), { file: 'aw.yaml', checkBuiltin });

export const faultsIn = (text: string | Uint8Array) =>
  load(text).diagnostics.map(({ code, path = [] }) => `${code} ${formatPath(path)}`.trim());

/** Model-labelled. A diagnostic must mention `names`, and no output may hold `never`. */
export interface Case {
  readonly id: string;
  readonly text: string;
  readonly valid: boolean;
  readonly names?: string;
  readonly never?: string;
}

export const CASES: readonly Case[] = readFileSync(new URL('aw-cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
