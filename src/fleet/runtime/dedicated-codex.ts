// A dedicated Codex Agent's Configuration, parted into what its Gateway needs and what its Harness does.
import { asObject, isObject, type Json, type JsonObject } from '../../engine/json.ts';
import { TOKEN_VARIABLE } from '../../hosts/codex/harness/terms.ts';
import { merged } from '../../hosts/openclaw/read-config.ts';
import { readModelPolicy } from '../admission/rules/model-policy.ts';
import { HARNESS_WORKSPACE, MANAGED_WORKSPACE } from '../admission/rules/workspace.ts';
import { Setting } from '../admission/setting.ts';

/** Settings of Codex's config.toml, by dotted key. */
export function harnessSettings(values: JsonObject): JsonObject {
  const root = new Setting(values);
  const { provider = '' } = readModelPolicy(root);
  return { openai_base_url: root.at('models.providers').field(provider).at('baseUrl').text };
}

/** The Gateway calls no model, so it gets no provider: with an endpoint of its own it would not hand turns to Codex. */
export function dialing(values: JsonObject, harness: { url: string; workspace: string }): JsonObject {
  const root = new Setting(values);
  const offered = [
    ...readModelPolicy(root).selected,
    ...root.select('agents.defaults.models', 'agents.entries.*.models').flatMap((models) => models.keys()),
  ];
  const onCodex = offered.map(({ text = '' }) => [openaiName(text), { agentRuntime: { id: 'codex' } }]);
  const appServer = {
    transport: 'websocket',
    url: harness.url,
    authToken: `\${${TOKEN_VARIABLE}}`,
    remoteWorkspaceRoot: harness.workspace,
  };
  const own = {
    ...values,
    agents: forGateway(values.agents ?? {}, []),
    models: { ...asObject(values.models), providers: undefined },
  };
  return asObject(
    merged(own, {
      agents: { defaults: { models: Object.fromEntries(onCodex) } },
      // The search that the model's provider runs has no hook. OpenClaw's own has.
      tools: { web: { search: { openaiCodex: { enabled: false } } } },
      plugins: { entries: { codex: { enabled: true, config: { appServer, sessionCatalog: { enabled: false } } } } },
    }),
  );
}

/** OpenClaw routes a turn to Codex by this form of a model's name. */
const openaiName = (name: string) => name.replace(/^codex\//, 'openai/');

/** The `agents` section with its models renamed, and with the workspace left where the Compute keeps it. */
function forGateway(value: Json, path: readonly string[]): Json {
  if (typeof value === 'string') return path.some((key) => /model/i.test(key)) ? openaiName(value) : value;
  if (Array.isArray(value)) return value.map((item) => forGateway(item, path));
  if (!isObject(value)) return value;
  const fields = Object.entries(value).flatMap(([key, child]) => {
    const isKept = key === 'workspace' && (child === HARNESS_WORKSPACE || child === MANAGED_WORKSPACE);
    return child === undefined || isKept ? [] : [[openaiName(key), forGateway(child, [...path, key])]];
  });
  return Object.fromEntries(fields);
}
