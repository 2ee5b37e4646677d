const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** `setTimeout` for a configured limit. Node would fire at once for a delay beyond about 24 days. */
export function startTimer(limitMs: number, onExpiry: () => void): NodeJS.Timeout {
  return setTimeout(onExpiry, Math.min(limitMs, LONGEST_DELAY_MS));
}
