import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Call, Scene, ToolCall, ToolResult } from '../../src/engine/call.ts';
import type { Argv, ProviderSpec } from '../../src/engine/plan.ts';
import type { Invocation, Provider } from '../../src/engine/provider.ts';
import type { EffectName } from '../../src/engine/vocabulary.ts';
import { packageFile } from '../../src/process/installation.ts';
import { openProvider } from '../../src/providers/open.ts';
import { PLAIN_PATH } from '../support/command.ts';
import { sceneOf, shellCall } from '../support/scene.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';

export const REVISION = 'ab'.repeat(32);
export const SCRIPTED = packageFile('test/providers/programs/scripted.py');

interface Changes {
  readonly spec?: Partial<ProviderSpec>;
  readonly scene?: Partial<Scene>;
}

/** A provider in a scratch folder, closed when the test ends. */
export function open(argv: Argv, changes: Changes = {}): { provider: Provider; folder: string } {
  const folder = scratchFolder();
  const env = { PATH: PLAIN_PATH, HOME: folder };
  const scene = sceneOf({ directory: folder, projectRoot: folder, env, ...changes.scene });
  const spec = { argv, timeoutMs: 30_000, maxOutputBytes: 65_536, config: {}, ...changes.spec };
  const provider = openProvider(spec, scene, REVISION);
  onTestFinished(() => provider.close());
  return { provider, folder };
}

/** See programs/scripted.py. */
export function scripted(script: object = {}, changes?: Changes) {
  const { provider, folder } = open(['python3', SCRIPTED], changes);
  writeFiles(folder, { 'script.json': JSON.stringify(script) });
  const received = () =>
    linesOf(folder, 'requests').map((line) => ({
      pid: Number.parseInt(line, 10),
      text: line.slice(line.indexOf(' ') + 1),
    }));
  return {
    provider,
    folder,
    received,
    requests: () => received().map(({ text }) => JSON.parse(text)),
    started: () => linesOf(folder, 'started').map(Number),
  };
}

export function linesOf(folder: string, name: string): string[] {
  const file = join(folder, name);
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
}

export function invocation(call = shellCall('ls'), ...allowed: EffectName[]): Invocation {
  const allowedEffects: EffectName[] = allowed.length > 0 ? allowed : ['observe', 'block'];
  return { operation: 'check', call, allowedEffects, budgetMs: 30_000 };
}

export function toolCall(changes: Partial<ToolCall>): Call {
  const call = shellCall('ls');
  return { ...call, tool: { ...(call.tool as ToolCall), ...changes } };
}

export function afterCall(value: ToolResult['value'], changes: Partial<ToolResult> = {}): Call {
  return { ...toolCall({ result: { value, status: 'success', ...changes } }), event: 'tool.after' };
}

/** A zombie has ended: whether it is collected is up to the machine's init. */
export function isRunning(pid: number): boolean {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (failure) {
    if ((failure as { status?: number }).status === 1) return false;
    throw failure;
  }
}
