// Asks Codex itself which hooks it would run. Only it knows all of its layers of settings, and how it hashes a hook.

import { error, Refusal } from '../../diagnostics/diagnostic.ts';
import { asObject, type JsonObject } from '../../engine/json.ts';
import { killGroup } from '../../process/groups.ts';
import { eachLine } from '../../process/lines.ts';
import { type Command, startInGroup } from '../../process/start.ts';
import { override } from './command-line.ts';

const DEADLINE_MS = 30_000;
const LIST_ID = 2;

/** `argv` starts Codex, with the overrides to try. No session is opened. Throws a Refusal if Codex gives no list. */
export async function listHooks({ argv, cwd, env }: Command): Promise<JsonObject[]> {
  const { child, streams } = startInGroup(
    {
      // This short-lived server must neither begin to download plugins nor offer itself for remote control.
      argv: [...argv, ...override('features.plugins', false), 'app-server'],
      env: { ...env, CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED: '1' },
      cwd,
    },
    undefined,
  );
  child.on('error', () => {});
  const { pid } = child;
  if (!streams || pid === undefined) throw unanswered();
  const [stdin, stdout, stderr] = streams;
  const timer = setTimeout(() => killGroup(pid), DEADLINE_MS);
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'reins', version: '1' } } },
    { method: 'initialized' },
    { id: LIST_ID, method: 'hooks/list', params: { cwds: [cwd] } },
  ];
  stderr.resume();
  stdin.on('error', () => {}).write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  try {
    for await (const line of eachLine(stdout)) {
      const { id, result } = parseLine(line);
      if (id !== LIST_ID) continue;
      const [{ hooks, errors } = {}] = objects(asObject(result).data);
      if (!hooks || objects(errors).length > 0) break;
      return objects(hooks);
    }
    throw unanswered();
  } finally {
    clearTimeout(timer);
    killGroup(pid);
  }
}

const objects = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.map(asObject) : []);

/** A wrapper may print lines of its own. */
function parseLine(line: string): JsonObject {
  try {
    return asObject(JSON.parse(line));
  } catch {
    return {};
  }
}

function unanswered(): Refusal {
  return new Refusal(
    error('hooks_unproven', 'Codex did not say which hooks it would run, so it was not started.', {
      remedy: 'Run `codex doctor` to find a fault in its settings, and `reins doctor` to check its version.',
    }),
  );
}
