import { resolve } from 'node:path';
import { ENTRY_FILE } from '../../process/installation.ts';
import type { Launch, LaunchRequest } from '../host.ts';
import { refuseOptions, takeOption } from '../launching.ts';

const OTHER_POLICY = 'puts the agent under another policy';
const HEADLESS_PROOF_MS = 60_000;

/** An agent.hcl and its lock file. */
export const agentFiles = (file: string) => [file, resolve(file, '../.agent/agent.lock.hcl')];

/** The policy's argv is `[reins]` or `[reins, agent, …]`, perhaps behind a wrapper. */
export function prepareLaunch({ argv: [program, ...fixed], args, ...request }: LaunchRequest): Launch {
  const { folder, directory, interactive } = request;
  const words = fixed.includes('agent') ? fixed : [...fixed, 'agent'];
  refuseOptions([...words.slice(words.indexOf('agent')), ...args], {
    '--config': OTHER_POLICY,
    '--door': OTHER_POLICY,
  });
  // As for a built-in provider, the name stands for this installation, which need not be on PATH.
  const command = program === 'reins' ? ([process.execPath, ENTRY_FILE] as const) : ([program] as const);
  return {
    argv: [...command, ...words, `--door=${folder}`, ...args],
    files: {},
    protects: takeOption([...words, ...args], '--file').values.flatMap((file) => agentFiles(resolve(directory, file))),
    proofWithinMs: interactive ? undefined : HEADLESS_PROOF_MS,
  };
}
