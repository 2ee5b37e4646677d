import { opencode } from '../../../src/hosts/opencode/index.ts';
import type { Contract } from '../../support/contract.ts';
import { pinned } from './programs.ts';

export const opencodeAgent: Contract = {
  host: opencode,
  argv: () => [pinned(`node_modules/opencode-linux-${process.arch}/bin/opencode`)],
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop'],
};
