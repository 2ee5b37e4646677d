import { readsAsName } from '../../../diagnostics/keys.ts';
import type { JsonObject } from '../../../engine/json.ts';
import { Setting } from '../setting.ts';
import { clip, type Fault, type Faults, invalid } from '../verdict.ts';

const MOST_BINDINGS = 64;
const NAME = /^[A-Za-z_]\w{0,252}$/;
const RESERVED_PREFIX =
  /^((OPENCLAW|CODEX|OCC|KUBERNETES|APP_SERVER|NODE|LD|DYLD|SSL|TLS|NPM|PNPM|OTEL|OPENAI|ANTHROPIC)_|PYTHON)/i;
const RESERVED_NAME =
  /^(KUBECONFIG|LOG_FORMAT|RUST_LOG|PATH|HOME|USER|LOGNAME|SHELL|(BASH_)?ENV|IFS|TMPDIR|TE?MP|(HTTPS?|ALL|NO)_PROXY|OCE_MODEL_API_KEY|__proto__)$/i;

export const isBindable = (name: string) => NAME.test(name) && !RESERVED_PREFIX.test(name) && !RESERVED_NAME.test(name);

/** A binding sets a variable in the Gateway, so it may not take one that steers the runtime or holds a model key. */
export function* checkBindingNames(secretBindings: JsonObject | undefined): Faults {
  const all = new Setting({ secretBindings }).at('secretBindings');
  const bindings = all.fields();
  if (bindings.length > MOST_BINDINGS) yield invalid(all, 'too_large', `It may have at most ${MOST_BINDINGS} entries.`);
  for (const binding of bindings) {
    if (!NAME.test(binding.key)) {
      yield invalid(binding, 'binding_name', 'A name has up to 253 letters, digits or "_", and starts with no digit.');
    } else if (!isBindable(binding.key)) {
      yield invalid(binding, 'binding_name', 'This name is reserved for the runtime. Bind the Secret under another.');
    }
  }
}

export function missingBinding(setting: Setting, name: string): Fault {
  // The id of a SecretRef is free text, and may be the secret itself.
  const shown = /^[A-Z_][A-Z0-9_]*$/.test(name) && (name.includes('_') || readsAsName(name));
  const variable = shown ? clip(name, 64) : 'a variable';
  return invalid(setting, 'missing_binding', `It reads ${variable}, so secretBindings needs an entry of that name.`);
}
