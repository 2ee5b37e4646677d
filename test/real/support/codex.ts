import { codex } from '../../../src/hosts/codex/index.ts';
import type { Contract } from '../../support/contract.ts';
import { pinned } from './programs.ts';

export const codexAgent: Contract = {
  host: codex,
  argv: () => [process.execPath, pinned('node_modules/@openai/codex/bin/codex.js')],
  write: (path, content) => ({
    name: 'apply_patch',
    custom: true,
    input: `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\n`,
  }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop', 'session.end'],
};
