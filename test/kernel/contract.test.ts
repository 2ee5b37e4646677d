import { reins } from '../../src/hosts/reins/index.ts';
import { REINS } from '../support/command.ts';
import { describeContract } from '../support/contract.ts';

describeContract({
  host: reins,
  argv: () => REINS,
  read: (path) => ({ name: 'read_file', input: { path } }),
  write: (path, content) => ({ name: 'write_file', input: { path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop', 'session.end'],
});
