import { isAbsolute } from 'node:path';
import { hasErrors } from '../diagnostics/diagnostic.ts';
import type { Call, Intent, Scene } from '../engine/call.ts';
import { asObject, asText, type JsonObject } from '../engine/json.ts';
import type { ProviderConfig } from '../engine/plan.ts';
import type { Effect } from '../engine/provider.ts';
import { ADAPTERS, PORTABLE_TOOLS, type PortableTool } from '../engine/vocabulary.ts';
import type { BoundBuiltin, Builtin } from './builtin.ts';
import { fitEffects } from './inprocess/effects.ts';
import { type InvokeRequest, type ProviderDefinition, ProviderError } from './kit.ts';
import type { ProviderEffect, ProviderEvent } from './protocol/messages.ts';

/** What a request does not say about the launch. Asked for only when it is needed. */
export type Surroundings = () => Omit<Scene, 'adapter' | 'agent' | 'instanceId'>;

/** A built-in as a program, for any AW runtime. It knows only what the protocol carries. */
export function defineBuiltin(builtin: Builtin, surroundings: Surroundings): ProviderDefinition<ProviderConfig> {
  const bind = (config: ProviderConfig, agent?: ProviderEvent['agent']): BoundBuiltin =>
    builtin.bind(config, {
      ...surroundings(),
      adapter: ADAPTERS.find((name) => name === agent?.adapter) ?? 'reins',
      agent: agent?.binding_id ?? '',
      instanceId: agent?.instance_id ?? null,
    });

  const run = ({ operation, config, event, allowed_effects }: InvokeRequest<ProviderConfig>) => {
    const effects = bind(config, event.agent).run(operation, callOf(event));
    return fitEffects(effects, allowed_effects).map((effect) => onTheWire(effect, event));
  };

  return {
    parseConfig(given) {
      const config = given as ProviderConfig;
      if (hasErrors(builtin.checkConfig(config))) throw new ProviderError('invalid_config');
      if (hasErrors(bind(config).selfTest?.() ?? [])) throw new ProviderError('self_test_failed');
      return config;
    },
    operations: Object.fromEntries(
      builtin.operations.map(({ name, events, effects }) => [name, { events, effects, run }]),
    ),
  };
}

function callOf({ name, session_id, native, tool }: ProviderEvent): Call {
  const cwd = asText(native.cwd);
  const call = { event: name, sessionId: session_id, cwd: cwd && isAbsolute(cwd) ? cwd : process.cwd(), native };
  if (!tool) return call;
  const portableName = PORTABLE_TOOLS.find((portable) => portable === tool.name);
  const projection = tool.result_projection;
  const result = { value: projection?.text ?? tool.result, status: projection?.status ?? 'success' };
  return {
    ...call,
    tool: {
      portableName,
      nativeName: tool.native_name,
      callId: tool.call_id,
      input: tool.input,
      // Worked out on use, so that an unknown input fails only a built-in that would have judged it.
      get intent() {
        return portableName ? intentOf(portableName, asObject(tool.input)) : {};
      },
      result: name === 'tool.after' ? result : undefined,
    },
  };
}

function intentOf(tool: PortableTool, input: JsonObject): Intent {
  const first = (...fields: string[]) => fields.map((field) => asText(input[field])).find(Boolean);
  const command = first('command', 'cmd');
  if (tool === 'bash' && command) return { command, workdir: first('workdir', 'cwd', 'directory') };
  const path = first('file_path', 'path', 'filePath', 'absolute_path', 'notebook_path');
  if (tool === 'bash' || !path) throw new ProviderError('unknown_input');
  const access = tool === 'file_read' ? 'read' : 'content' in input ? 'write' : 'edit';
  return { files: [{ access, path }] };
}

function onTheWire(effect: Effect, { tool }: ProviderEvent): ProviderEffect {
  const reason = { reason_code: effect.reasonCode };
  switch (effect.type) {
    case 'block':
      return { type: 'block', ...reason, text: effect.text };
    case 'replace_input':
      return { type: 'replace_input', ...reason, input: effect.input };
    case 'replace_result':
      if (!tool?.result_projection || typeof effect.value !== 'string') throw new ProviderError('unprojectable_result');
      return { type: 'replace_result', ...reason, text: effect.value };
    default:
      return { type: 'observe', ...reason };
  }
}
