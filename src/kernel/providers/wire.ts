// The names that Reins adds to MCP.

export const extraMethod = (name: string) => `reins/${name}`;

/** Under `experimental`: a server that has those methods says so. Servers differ in how they refuse an unknown one. */
export const CAPABILITY = 'reins';

/** Keys in `_meta`: of a listed tool, of a call, and of its result. */
export const TRAITS_KEY = 'reins/traits';
export const CALL_KEY = 'reins/call';
export const RETRYABLE_KEY = 'reins/retryable';

/** Whoever calls has its own limit. The SDK would give up after a minute. */
export const NO_TIMEOUT = 2 ** 31 - 1;
