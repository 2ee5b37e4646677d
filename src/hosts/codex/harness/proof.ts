// Proves the hooks from end to end with one turn against a scripted model on loopback, which costs nothing.
import { error, Refusal } from '../../../diagnostics/diagnostic.ts';
import { asObject } from '../../../engine/json.ts';
import type { Command } from '../../../process/start.ts';
import { startScriptedModel } from '../../rehearsal/scripted-model.ts';
import { rehearsal } from '../rehearsal.ts';
import { parseMessage, startAppServer } from './app-server.ts';
import { PROOF_ANSWER, PROOF_MODEL } from './terms.ts';

const DEADLINE_MS = 120_000;

/** Throws a Refusal unless a command that the model asks for is denied by the daemon. */
export async function proveHooks(codex: Command): Promise<void> {
  const model = await startScriptedModel({ [PROOF_MODEL]: [rehearsal.shell('true')] });
  const server = startAppServer({ ...codex, env: { ...codex.env, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' } });
  const timer = setTimeout(server.end, DEADLINE_MS);
  // The end of a session names no model, so the daemon would take this one's for the agent's.
  const thread = {
    model: PROOF_MODEL,
    modelProvider: 'proof',
    ephemeral: true,
    approvalPolicy: 'never',
    sandbox: 'danger-full-access',
    config: {
      'hooks.SessionEnd': [],
      'model_providers.proof': { name: 'proof', base_url: `${model.url}/v1`, wire_api: 'responses' },
    },
  };
  server.send({ id: 'hello', method: 'initialize', params: { clientInfo: { name: 'reins', version: '1' } } });
  server.send({ method: 'initialized' });
  server.send({ id: 'thread', method: 'thread/start', params: thread });
  for await (const line of server.lines) {
    const { id, method, result, error: fault } = parseMessage(line);
    if (fault || method === 'turn/completed') break;
    if (id !== 'thread') continue;
    const params = { threadId: asObject(asObject(result).thread).id, input: [{ type: 'text', text: PROOF_MODEL }] };
    server.send({ id: 'turn', method: 'turn/start', params });
  }
  clearTimeout(timer);
  server.end();
  model.close();
  if (model.requests.some(({ results }) => results[0]?.includes(PROOF_ANSWER))) return;
  throw new Refusal(
    error('hooks_unproven', "A trial call in Codex did not reach Reins's daemon, so the Harness does not serve.", {
      remedy: 'Check that the image holds a version of Codex that Reins is tested with.',
    }),
  );
}
