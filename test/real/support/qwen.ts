import { fileURLToPath } from 'node:url';
import { qwen } from '../../../src/hosts/qwen/index.ts';
import type { Contract } from '../../support/contract.ts';
import { node24, pinned, SHARED_COMPILE_CACHE } from './programs.ts';

export const qwenAgent: Contract = {
  host: qwen,
  argv: () => [node24(), pinned('node_modules/@qwen-code/qwen-code/cli-entry.js')],
  env: { ...SHARED_COMPILE_CACHE, BASH_ENV: fileURLToPath(new URL('linger.sh', import.meta.url)) },
  // It loads itself twice. That matters only to a launch, whose interlock and variables must reach the second process.
  afterInstall: ({ env }) => Object.assign(env, { QWEN_CODE_NO_RELAUNCH: 'true' }),
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  eventsOfATurn: ['session.start', 'input.submit', 'turn.stop'],
};
