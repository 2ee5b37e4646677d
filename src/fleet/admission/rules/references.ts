// The ways in which an OpenClaw setting reads the environment or a secret.
import { isObject } from '../../../engine/json.ts';
import type { Setting } from '../setting.ts';

/** An escape, a reference with or without a fallback, or an opening that is neither. */
const OPENING = /\$\$\{[A-Z_][A-Z0-9_]*(?::-[^${}]*)?\}|\$\{([A-Z_][A-Z0-9_]*)(:-[^${}]*)?\}|(\$\{)/g;
const WHOLE = /^\$\{([A-Z_][A-Z0-9_]*)\}$/;
const SHORTHAND = /^\$([A-Z][A-Z0-9_]{0,127})$/;
const SOURCES: readonly unknown[] = ['env', 'file', 'exec'];

interface SecretRef {
  readonly source: string;
  readonly provider: string;
  readonly id: string;
}

const openings = ({ text = '' }: Setting) => [...text.matchAll(OPENING)];

export const holdsSubstitution = (setting: Setting) => openings(setting).some(([, name]) => name);

/** Whether it has a `${` that OpenClaw leaves as it is. */
export const holdsUnsubstituted = (setting: Setting) => openings(setting).some(([, , , stray]) => stray);

/** NAME, if the text is `${NAME}` and nothing else. */
export const wholeVariable = (text = '') => WHOLE.exec(text)?.[1];

/** NAME, if the text is `$NAME`, which only a secret input reads. */
export const shorthandVariable = ({ text = '' }: Setting) => SHORTHAND.exec(text.trim())?.[1];

/** True of a malformed SecretRef too. */
export function resemblesSecretRef({ value }: Setting): boolean {
  return isObject(value) && SOURCES.includes(value.source) && typeof value.id === 'string';
}

export function secretRef({ value }: Setting): SecretRef | undefined {
  if (!isObject(value) || Object.keys(value).length !== 3) return undefined;
  const { source, provider, id } = value;
  if (typeof source !== 'string' || typeof provider !== 'string' || typeof id !== 'string') return undefined;
  return SOURCES.includes(source) && provider && id ? { source, provider, id } : undefined;
}

/** Whether the whole value is a reference, so that no part of a credential is written in it. */
export const isReference = (setting: Setting) => Boolean(wholeVariable(setting.text) ?? secretRef(setting));

/** The variables that a setting needs. A fallback will do for a plain setting, but not for a secret input. */
export function variablesNeeded(setting: Setting, isSecretInput: boolean): string[] {
  if (resemblesSecretRef(setting)) return setting.at('source').value === 'env' ? [`${setting.at('id').value}`] : [];
  const shorthand = isSecretInput && shorthandVariable(setting);
  if (shorthand) return [shorthand];
  return openings(setting).flatMap(([, name, fallback]) => (name && (isSecretInput || !fallback) ? name : []));
}

/** Whether `secrets` has a provider that would answer this reference. */
export function isServed({ source, provider, id }: SecretRef, root: Setting): boolean {
  const declared = root.at('secrets.providers').field(provider, 0);
  const matches = declared.at('source').value === source;
  if (source !== 'env') return matches;
  if (!/^[A-Z][A-Z0-9_]{0,127}$/.test(id)) return false;
  if (!matches) return provider === (root.at('secrets.defaults.env').text ?? 'default');
  const { value: allowlist } = declared.at('allowlist');
  return allowlist === undefined || (Array.isArray(allowlist) && allowlist.includes(id));
}
