/**
 * A permission rule that matches every tool. A launch denies it, and the plugin takes the rule out as it loads,
 * since opencode goes on in silence without a plugin that fails.
 */
export const LOCK = '**?**';

/** opencode's own agents. An agent's rules come after the general ones, so each is locked too. */
export const LOCKED_AGENTS = ['build', 'plan', 'general', 'explore'];
