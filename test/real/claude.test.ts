import { describeContract } from '../support/contract.ts';
import { claudeAgent } from './support/claude.ts';

describeContract(claudeAgent);
describeContract(claudeAgent, 'installed', (space) => space.reins(['install', 'claude']));
describeContract({ ...claudeAgent, failedCommandsLeak: true }, 'printed', (space) =>
  space.reins(['install', 'claude', '--project']),
);
