// One Codex app server, which only this process can talk to.

import { asObject, type JsonObject } from '../../../engine/json.ts';
import { killGroup } from '../../../process/groups.ts';
import { eachLine } from '../../../process/lines.ts';
import { type Command, startInGroup } from '../../../process/start.ts';

/** Once its input has ended, Codex runs its last hooks and ends its commands. */
const FAREWELL_MS = 5000;

const VARIABLES = {
  CODEX_INTERNAL_APP_SERVER_REMOTE_CONTROL_DISABLED: '1',
  NO_COLOR: '1',
  // That module would write the result of each failed call to the log.
  RUST_LOG: 'error,codex_core::tools::router=off',
};

export interface AppServer {
  /** Each line that it writes, until it ends. */
  readonly lines: AsyncIterable<string>;
  send(message: JsonObject): void;
  end(): void;
}

export function startAppServer({ argv, cwd, env }: Command): AppServer {
  const { child, streams } = startInGroup(
    {
      argv: [...argv, 'app-server'],
      env: { ...env, ...VARIABLES },
      cwd,
    },
    undefined,
  );
  child.on('error', () => {});
  const { pid } = child;
  if (!streams || pid === undefined) throw new Error('Codex could not be started.');
  const [stdin, stdout, stderr] = streams;
  stderr.on('data', (chunk) => process.stderr.write(chunk));
  stdin.on('error', () => {});
  child.on('exit', () => killGroup(pid));
  return {
    lines: eachLine(stdout),
    send: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
    end() {
      stdin.end();
      setTimeout(() => killGroup(pid), FAREWELL_MS).unref();
    },
  };
}

export function parseMessage(text: string): JsonObject {
  try {
    return asObject(JSON.parse(text));
  } catch {
    return {};
  }
}
