// Loaded into a launched OpenClaw before its own code. OpenClaw goes on without a plugin that fails, and has no
// setting that makes one required, so this wraps its hook runner: a tool runs only with the plugin's pass for that call.
import { AsyncLocalStorage } from 'node:async_hooks';
import { fileURLToPath } from 'node:url';
import { createAsk } from '../plugin-client.ts';
import { stopPreloading } from '../preload.ts';
import { offerInterlock, type Pass, PLUGIN_ID, type ToolDecision, type ToolEvent } from './plugin-api.ts';

interface HookRunner {
  hasHooks(hook: string, ...rest: unknown[]): boolean;
  runBeforeToolCall(event: ToolEvent, ...rest: unknown[]): Promise<ToolDecision | undefined>;
}

interface Registry {
  readonly plugins: readonly { readonly id: string; readonly status: string }[];
}

const RUNNER_STATE = Symbol.for('openclaw.plugins.hook-runner-global-state');

const NOT_LOADED = "Reins's plugin is not running in OpenClaw, so no tool may run. Ask the user to run `reins doctor`.";
const REWRITE_DROPPED =
  "Reins stopped this call: the policy changes its input, and another plugin's request for approval would undo that.";

const ask = createAsk(fileURLToPath(new URL('.', import.meta.url)));
const reportLoss = () => ask({ hook: 'unloaded' }).catch(() => {});

const currentCall = new AsyncLocalStorage<{ pass?: Pass }>();
offerInterlock((pass) => {
  const call = currentCall.getStore();
  if (call) call.pass = pass;
  return call !== undefined;
});

function guarded(runner: HookRunner): HookRunner {
  return {
    ...runner,
    hasHooks: (hook, ...rest) => hook === 'before_tool_call' || runner.hasHooks(hook, ...rest),
    async runBeforeToolCall(event, ...rest) {
      const call: { pass?: Pass } = {};
      const decision = await currentCall.run(call, () => runner.runBeforeToolCall(event, ...rest));
      const { pass } = call;
      if (decision?.block) return decision;
      if (!pass) {
        await reportLoss();
        return { block: true, blockReason: NOT_LOADED };
      }
      const checked = JSON.stringify({ ...event.params, ...pass.params });
      const final = { ...event.params, ...decision?.params };
      if (JSON.stringify(final) === checked) return decision;
      return pass.params
        ? { block: true, blockReason: REWRITE_DROPPED }
        : { ...decision, ...(await pass.recheck(final)) };
    },
  };
}

let hookRunner: HookRunner | null = null;
let registry: Registry | null = null;
Reflect.set(globalThis, RUNNER_STATE, {
  get hookRunner() {
    return hookRunner;
  },
  set hookRunner(runner) {
    hookRunner = runner && guarded(runner);
    // OpenClaw may start itself again before it gets this far, but not afterwards.
    stopPreloading();
  },
  get registry() {
    return registry;
  },
  set registry(activated) {
    registry = activated;
    if (activated?.plugins.some(({ id, status }) => id === PLUGIN_ID && status === 'error')) void reportLoss();
  },
});
