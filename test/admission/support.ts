import { expect, it } from 'vitest';
import { asObject, type Json, type JsonObject } from '../../src/engine/json.ts';
import { describeFault, type Verdict } from '../../src/fleet/admission/index.ts';
import { admitRequest } from '../../src/fleet/admission/offline/request.ts';

export const id = (prefix: string, last = 1) => `${prefix}_00000000-0000-4000-8000-00000000000${last}`;
export const SECRET = { kind: 'secret', namespaceId: id('ns'), id: id('sec') } as const;
export const API_KEY = { method: 'api_key', source: SECRET } as const;
/** Stands for a submitted value. No diagnostic may hold it. */
export const CANARY = 'c4n4ry9z';

export const envRef = (name: string, provider = 'default') => ({ source: 'env', provider, id: name });

const selecting = (model: string, runtime: string) => ({
  agents: { defaults: { model, models: { [model]: { agentRuntime: { id: runtime } } } } },
});
export const OPENCLAW = selecting('openai/m', 'openclaw');
export const CODEX = selecting('codex/m', 'codex');

/** Sets dotted paths in a copy. `~` stands for `configuration.values`, and `undefined` removes. */
export function changed(base: JsonObject, changes: JsonObject): JsonObject {
  const set = (parent: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json | undefined => {
    if (key === undefined) return value;
    if (Array.isArray(parent)) return parent.with(Number(key), set(parent[Number(key)], rest, value));
    return { ...asObject(parent), [key]: set(asObject(parent)[key], rest, value) };
  };
  const values = base.preset ? 'preset.template.configuration.values.' : 'configuration.values.';
  const result = Object.entries(changes).reduce<Json | undefined>(
    (document, [path, value]) => set(document, path.replace(/^~/, values).split('.'), value),
    base,
  );
  return JSON.parse(JSON.stringify(result));
}

export const summary = ({ diagnostics }: Verdict) =>
  diagnostics.map(({ status, path }) => `${status} ${path.join('.')}`.trim());

/** Changes to an accepted request, and `ok` or the status and path of the first fault. */
export function verdicts(base: JsonObject, rows: readonly (readonly [JsonObject, string])[]): void {
  const named = [[{}, 'ok'] as const, ...rows].map(([changes, expected]) => ({
    name: JSON.stringify(changes),
    changes,
    expected,
  }));
  it.each(named)('$name: $expected', async ({ changes, expected }) => {
    const verdict = await admitRequest(changed(base, changes));
    expect(summary(verdict)[0] ?? 'ok').toBe(expected);
    const told = verdict.diagnostics.map(describeFault);
    expect(JSON.stringify(told)).not.toContain(CANARY);
    expect(told.filter(({ message }) => message.endsWith('…'))).toEqual([]);
  });
}
