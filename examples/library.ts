// Validates a document, judges two calls and admits a request. Run it with `node library.ts` on Node 24, or with tsx.
import { admitRequest, openPolicy, validate } from 'reins';

const [fault] = await validate('apiVersion: 1\n', { file: 'aw.yaml' });
console.log(`line ${fault?.range?.start.line}: ${fault?.severity}`);

// With no aw.yaml here, this is the default policy. Neither command is run.
const policy = await openPolicy({ agent: 'claude' });
try {
  for (const command of ['git status', 'git push --force origin main']) {
    const { decision, rule } = await policy.judge({ tool: 'bash', input: { command } });
    console.log(`${command}: ${decision}${rule ? ` (${rule})` : ''}`);
  }
} finally {
  await policy.close();
}

const { status, diagnostics } = await admitRequest({
  operation: 'agent.deploy',
  installation: { compute: 'ssh' },
  configuration: { values: { agents: { defaults: { model: 'anthropic/claude-sonnet-5' } } } },
  agent: { executionMode: 'embedded', harnessAuth: { method: 'runtime' } },
});
console.log(`deploy: ${status}`, ...diagnostics.map(({ message }) => message));
