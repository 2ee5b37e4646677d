import type { Builtin } from '../builtin.ts';
import { checkGuardConfig, readGuardConfig } from './config.ts';
import { Policy } from './policy/policy.ts';

/** Blocks destructive calls, by the built-in rules and the user's own. */
export const guard: Builtin = {
  operations: [{ name: 'check', events: ['tool.before', 'security.violation'], effects: ['observe', 'block'] }],
  checkConfig: checkGuardConfig,
  bind(config, scene) {
    const policy = new Policy(readGuardConfig(config), scene);
    return { selfTest: () => policy.selfTest(), run: (_operation, call) => policy.judge(call) };
  },
};
