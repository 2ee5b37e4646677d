import { createHash } from 'node:crypto';
import type { Scene } from '../../src/engine/call.ts';
import type { Json } from '../../src/engine/json.ts';
import type { ProviderConfig } from '../../src/engine/plan.ts';
import { redact } from '../../src/providers/redact/index.ts';
import { afterCall, toolCall } from '../providers/support.ts';
import { sceneOf } from '../support/scene.ts';

export const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
export const ALNUM = `${UPPER}abcdefghijklmnopqrstuvwxyz`;
export const HEX = '0123456789abcdef';
export const URL_SAFE = `${ALNUM}_-`;
export const BASE64 = `${ALNUM}+/`;

/** Secrets are made when the tests run, so that the repository holds nothing for a scanner to find. */
export function noise(length: number, alphabet = ALNUM, seed = 0): string {
  const bytes = createHash('shake256', { outputLength: length }).update(`${length} ${seed}`).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

export const GITHUB_TOKEN = `ghp_${noise(36)}`;

export function redactorOf(scene: Partial<Scene> = {}, config: ProviderConfig = {}) {
  const launch = sceneOf(scene);
  const bound = redact.bind(config, launch);
  bound.warm?.();
  const effects = (value: Json) => bound.run('mask', { ...afterCall(value), cwd: launch.directory });
  function mask<Value extends Json>(value: Value): Value {
    const [effect] = effects(value);
    return effect?.type === 'replace_result' ? (effect.value as Value) : value;
  }
  return {
    effects,
    mask,
    /** With each mask shortened to `<kind>`. */
    show: (text: string) => mask(text).replace(/\[REDACTED:([\w.-]+):[a-z0-9]{10}\]/g, '<$1>'),
    protect: (input: Json) => bound.run('protect', toolCall({ input })),
  };
}
