#!/usr/bin/env node
// Context and a hook: it tells the model the git branch, and can keep the agent from changing anything on main.
//
//   hook "plan-ready" {
//     provider = "branch"
//     mode     = "veto"
//   }
import { execFileSync } from 'node:child_process';
import { serve } from 'reins/kernel';

const branch = () => execFileSync('git', ['branch', '--show-current'], { encoding: 'utf8' }).trim();

await serve({
  name: 'branch',
  version: '1.0.0',
  category: 'context',
  config_schema: { attributes: [{ name: 'token_budget', type: 'number', default_json: '50' }] },
  hook_points: ['plan-ready'],
  configure: () => ({
    contribute: () => ({ sections: [{ label: 'Git', text: `The branch is ${branch()}.` }] }),
    hook: () =>
      branch() === 'main' ? { decision: 'deny', reason: 'Nothing changes on main.' } : { decision: 'allow' },
  }),
});
