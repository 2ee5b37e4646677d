/** The engine's outcomes, and `paused` for a call that it was not asked about. */
export const VERDICTS = ['allowed', 'blocked', 'rewritten', 'redacted', 'withheld', 'paused'] as const;
export type Verdict = (typeof VERDICTS)[number];
