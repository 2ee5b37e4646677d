import type { JsonObject } from '../../engine/json.ts';
import type { ToolPayload } from '../../hosts/reins/payload.ts';
import type { CallPart, Invocation, PlanItem } from '../protocol.ts';
import { newId, type Work } from '../session/session.ts';
import type { Tool } from '../tools.ts';

/** A call of a known tool, with an input that fits. A changed input makes a new one, which is checked anew. */
export class Item {
  readonly id = newId();
  readonly call: CallPart;
  readonly tool: Tool;
  readonly input: JsonObject;

  constructor(call: CallPart, tool: Tool, input: JsonObject) {
    this.call = call;
    this.tool = tool;
    this.input = input;
  }

  /** For the hooks, the policy and the person. */
  planned(preview = ''): PlanItem {
    const { name: operation_name, kind, risk, description } = this.tool.spec;
    const { id, input } = this;
    const provider = this.tool.provider.name;
    return { id, call_id: this.call.id, provider, operation_name, input, kind, risk, description, preview };
  }

  async previewed(work: Work): Promise<PlanItem> {
    const options = { signal: work.signal, timeoutMs: work.session.kernel.agent.settings.defaultHookTimeoutMs };
    const preview = await this.tool.provider.call('preview', this.invocation(work), options).catch(() => undefined);
    return this.planned(preview?.text);
  }

  invocation({ session }: Work): Invocation {
    const default_timeout_ms = session.kernel.agent.settings.defaultToolTimeoutMs;
    return { call_id: this.id, tool: this.tool.spec.name, input: this.input, default_timeout_ms };
  }

  /** For the AW policy. */
  get payload(): ToolPayload {
    const { provider, spec } = this.tool;
    return { provider: provider.name, tool_name: spec.name, tool_input: this.input, call_id: this.call.id };
  }
}
