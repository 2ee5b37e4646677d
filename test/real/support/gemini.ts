import { gemini } from '../../../src/hosts/gemini/index.ts';
import type { Contract } from '../../support/contract.ts';
import { node24, pinned, SHARED_COMPILE_CACHE } from './programs.ts';

export const geminiAgent: Contract = {
  host: gemini,
  argv: () => [node24(), pinned('node_modules/@google/gemini-cli/bundle/gemini.js')],
  env: SHARED_COMPILE_CACHE,
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'model.before_request', 'turn.stop', 'session.end'],
  refusesEnvFiles: true,
};
