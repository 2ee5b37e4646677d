import { serveHarness } from '../../hosts/codex/harness/gate.ts';
import { environment } from '../context.ts';

/** What `reins run --dedicated codex` starts. */
export async function codexHarness(port: string, program: string, args: string[]): Promise<number> {
  await serveHarness(Number(port), { argv: [program, ...args], cwd: process.cwd(), env: environment() });
  return 0;
}
