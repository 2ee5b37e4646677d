import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { policyOf } from '../support/policy.ts';
import { Workspace } from '../support/workspace.ts';

/** Registers the real plugin, holds the thread past the plugin's deadline, and ends once it has nothing left to do. */
const BUSY_GATEWAY = `#!/usr/bin/env node
  import { existsSync, readFileSync } from 'node:fs';
  import { dirname } from 'node:path';
  const door = dirname(process.env.OPENCLAW_CONFIG_PATH);
  const plugin = await import(door + '/plugin/index.js');
  plugin.default.register({ registrationMode: 'full', config: {}, on() {}, registerAgentToolResultMiddleware() {} });
  const { deadlineMs } = JSON.parse(readFileSync(door + '/ticket.json'));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, deadlineMs + 100);
  process.on('exit', () => console.log(existsSync(door + '/live') ? 'live' : 'not live'));`;

test('a gateway that is busy just after it loads the plugin still proves its hooks', async () => {
  const agents = { openclaw: { adapter: 'openclaw', argv: ['./gateway.mjs'] } };
  const space = new Workspace({ 'gateway.mjs': BUSY_GATEWAY, 'p.yaml': policyOf({ agents, budgetMs: 500 }) });
  chmodSync(space.path('gateway.mjs'), 0o755);
  const { stdout, stderr } = await space.reins(['run', '--config', 'p.yaml', 'openclaw']);
  expect(stdout, stderr).toBe('live\n');
});
