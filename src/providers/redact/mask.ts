import { createHmac } from 'node:crypto';

const TAG_LENGTH = 10;

/**
 * What marks a mask as ours. It is one word of letters and digits, which no quoting or escaping changes,
 * and it says nothing about the secret.
 */
export function tagOf(maskKey: string): string {
  const digest = createHmac('sha256', maskKey).update('mask tag v1').digest();
  return digest.readBigUInt64BE().toString(36).padStart(TAG_LENGTH, '0').slice(-TAG_LENGTH);
}

export function maskOf(kind: string, tag: string): string {
  return `[REDACTED:${kind}:${tag}]`;
}
