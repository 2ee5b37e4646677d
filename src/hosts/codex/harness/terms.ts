// What the Harness of a dedicated Agent and those who start or dial it agree on.

/** The variable of the token that the Gateway must show. */
export const TOKEN_VARIABLE = 'APP_SERVER_TOKEN';
export const KEY_VARIABLE = 'OPENAI_API_KEY';

/** Each tool that runs in the Gateway is in a namespace that starts so, and Codex's hooks put that before its name. */
export const GATEWAY_TOOLS = 'openclaw';

/** The model of the turn that proves the hooks. Every call of a model of this name is denied. */
export const PROOF_MODEL = 'reins-proof';
export const PROOF_ANSWER = "Reins's daemon heard this call";

/** Neither Codex nor anything that it starts has the token or the key in its environment. */
export function withoutSecrets<Value>(env: Readonly<Record<string, Value>>): Record<string, Value> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name !== TOKEN_VARIABLE && name !== KEY_VARIABLE));
}
