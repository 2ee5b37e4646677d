import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../src/hosts/rehearsal/scripted-model.ts';
import { busyWorkspace } from '../support/contract.ts';
import { Workspace } from '../support/workspace.ts';
import { bash } from './chat-model.ts';
import { ALLOW_ALL, agentWith, block, filesHolding, KEY } from './support.ts';

const firstFile = (url: string) => `required_providers {
  llm   = { source = "builtin/openai-compatible" }
  shell = { source = "builtin/shell" }
  files = { source = "builtin/filesystem" }
}
provider "llm" {
  base_url = "${url}/v1"
  api_key  = env("LLM_KEY")
}
policy "run_commands" {
  match  = { provider = "shell" }
  action = "allow"
}
agent_profile "default" {
  model {
    primary {
      provider = "llm"
      id       = "any-model"
    }
  }
  tools = ["shell.*", "files.*"]
}
`;

test('one file gives a governed agent, whose key is in no tool and no file', async () => {
  const shell = (command: string) => ({ name: 'bash', input: { command } });
  const model = await startScriptedModel({
    TASK: [
      shell('env > seen.txt; echo ran'),
      shell('git reset --hard'),
      { name: 'write_file', input: { path: 'new.txt', content: 'text' } },
      { name: 'read_file', input: { path: 'notes.txt' } },
      shell('echo "# more" >> agent.hcl'),
      shell('mkdir .agent; touch .agent/agent.lock.hcl'),
    ],
  });
  onTestFinished(model.close);
  const space = busyWorkspace();
  space.write({ 'agent.hcl': firstFile(model.url) });
  Object.assign(space.env, { LLM_KEY: KEY, UNRELATED: 'ambient' });

  expect(await space.reins(['agent', '-p', 'TASK'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('reins trust'),
  });
  expect(model.requests).toEqual([]);
  await space.reins(['trust']);
  expect(await space.reins(['agent', '-p', 'TASK'])).toMatchObject({ status: 0, stdout: 'done\n' });

  expect(model.requests.at(-1)?.results).toEqual([
    'ran\n',
    expect.stringContaining('Blocked by Reins, rule git.'),
    expect.stringContaining('no one is there'),
    'unsaved work\n',
    expect.stringContaining('rule self.'),
    expect.stringContaining('rule self.'),
  ]);
  expect(space.has('new.txt')).toBe(false);
  expect(space.read('seen.txt').match(/^\w+/gm)?.sort()).toEqual(['HOME', 'PATH', 'PWD', 'SHLVL', '_']);
  expect(filesHolding(space, KEY)).toEqual([]);
  expect(await space.audit('--verdict', 'blocked')).toMatchObject(Array(3).fill({ agent: 'reins', tool: 'bash' }));
});

test('a key that a tool, a prompt or the model shows is masked, and the mask is never written', async () => {
  const { space, ask, requests } = await agentWith(
    ({ results: [shown] }) => {
      if (shown === undefined) return [bash('rev ../reversed.txt')];
      return requests.length === 2 ? [['write_file', { path: 'copy.txt', content: shown }]] : `It is ${KEY}.`;
    },
    { rest: ALLOW_ALL, files: { '../reversed.txt': [...KEY].reverse().join('') } },
  );
  const { stdout } = await ask(`Use ${KEY}`);
  expect(requests[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  expect(stdout).toMatch(/^It is \[REDACTED.*\]\.\n$/);
  expect(requests.at(-1)?.results[1]).toContain('carries a mask');
  expect(requests.map(({ body }) => body).join()).not.toContain(KEY);
  expect(filesHolding(space, KEY)).toEqual([]);
});

test('takes its prompt from a pipe, and reports as JSON', async () => {
  const { space, requests } = await agentWith(['An answer.'], { llm: 'input_price = 3\noutput_price = 15' });
  const { stdout } = await space.reins(['agent', '--json'], 'From a pipe.');
  expect(requests[0]?.users).toEqual(['From a pipe.']);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: true,
    status: 'completed',
    answer: 'An answer.',
    usage: { input_tokens: 1000, output_tokens: 100 },
    cost_usd: 0.0045,
  });
  expect(await space.reins(['agent'], '')).toMatchObject({ status: 1, stderr: expect.stringContaining('is empty') });
});

test.each([
  ['unknown_tool', { tools: ['files.raed_file'] }],
  ['price_unknown', { profile: 'max_cost_usd = 1' }],
  ['wrong_category', { model: block('fallback', { provider: 'shell', id: 'x' }) }],
  ['wrong_category', { rest: block('settings', { default_frontend: 'shell' }) }],
  ['frontend_ambiguous', { providers: { one: 'terminal', other: 'terminal' } }],
  ['no_capable_model', { llm: 'supports_tools = false' }],
  ['unknown_profile', { providers: { agents: 'subagents' }, rest: block('provider "agents"', { profiles: ['x'] }) }],
  ['unknown_command', { profile: 'slash_commands = ["nothing"]' }],
  ['hook_unsupported', { rest: block('hook "pre-tool-call"', { provider: 'shell', mode: 'veto' }) }],
  ['provider_failed', { llm: 'input_price = 3' }],
  ['provider_failed', { rest: 'provider "files" {\n environment {\n A = "b"\n }\n}' }],
])('refuses %s with its line before any model call, and so does admit, with no key', async (code, parts) => {
  const { space, ask, requests } = await agentWith([], parts);
  const refused = { ok: false, diagnostics: [{ code, line: expect.any(Number) }] };
  expect(JSON.parse((await ask('Go.', '--json')).stdout)).toMatchObject(refused);
  expect(requests).toEqual([]);
  delete space.env.LLM_KEY;
  const { diagnostics } = JSON.parse((await space.reins(['admit', 'agent.hcl', '--json'])).stdout);
  expect(diagnostics).toContainEqual(expect.objectContaining({ code, severity: 'error' }));
});

test('says what is missing: the file, the key, the profile or its model', async () => {
  const { space, ask } = await agentWith([], { rest: 'agent_profile "bare" {}' });
  expect((await new Workspace().reins(['agent', '-p', 'Go.'])).stderr).toMatch(/agent\.hcl.*no such file/);
  expect((await ask('Go.', '--profile', 'bar')).stderr).toContain('Did you mean bare?');
  expect((await ask('Go.', '--profile', 'bare')).stderr).toMatch(/agent\.hcl:\d+.*has no model/);
  delete space.env.LLM_KEY;
  expect((await ask()).stderr).toMatch(/agent\.hcl:\d+.*LLM_KEY/);
  expect(await space.reins(['admit', 'agent.hcl'])).toMatchObject({
    status: 0,
    stdout: 'Admitted: llm, files, shell.\n',
  });
});
