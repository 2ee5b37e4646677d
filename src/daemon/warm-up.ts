// V8 compiles a path well only after thousands of calls, and until then a hook takes about a sixth longer. This sends made-up
// calls down the same code, through a listener and a door of its own. V8 drops much of the gain when the daemon idles.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { scratchDatabase } from '../audit/database.ts';
import { AuditWriter } from '../audit/writer.ts';
import { defaultPolicy } from '../config/default-policy.ts';
import { claude } from '../hosts/claude/index.ts';
import { capabilitiesOf } from '../hosts/registry.ts';
import { packageFile } from '../process/installation.ts';
import { Binding } from './binding.ts';
import { Grants } from './grants.ts';
import { OpenDoor } from './open-door.ts';
import type { DaemonPlace } from './place.ts';
import { serveRelay } from './relay-server.ts';
import { Session } from './session.ts';

/** About two seconds' work, once for each daemon that relays call often. */
const CALLS = 4000;
/** Any folder that exists will do. */
const PROJECT = packageFile('docs');
const COMMANDS = [
  'make test 2>&1 | tee "$TMPDIR/log" | tail -n 5',
  'git diff --stat && git commit -am "Say why"',
  'cd build && rm -r cache/* out; ls -la',
  'while read -r name; do sed -n 1,20p "lib/$name"; done < list.txt',
  'CI=1 env node -e "console.log(1)" > /dev/null || grep -c x README.md',
  'git clean -fd',
  `cargo build -p app && python3 -c "import sys; print(open('a.txt').read())"`,
  'for n in 1 2; do timeout 5 npm run "task-$n"; done; mkdir -p out',
];

/** Nothing is run or recorded, and no provider of the user's hears of it. */
export async function warmUp(place: DaemonPlace): Promise<void> {
  const capabilities = capabilitiesOf(claude, 'printed');
  const policy = { origin: 'default', text: defaultPolicy([{ ...claude, capabilities }]), protectedFiles: [] } as const;
  const env = { HOME: '/reins-warm-up' };
  const binding = await Binding.admit({
    host: claude,
    capabilities,
    policy,
    instanceId: null,
    directory: PROJECT,
    env,
    maskKey: '',
  });
  const database = scratchDatabase();
  const audit = new AuditWriter(place.stateDir, database);
  const pauseFile = `${PROJECT}/pause`;
  const open = new OpenDoor({ version: 1, id: 'warm-up', adapter: 'claude', route: 'printed', place, pauseFile });
  open.sessions.set('warm-up', new Session(binding, { audit, grants: new Grants() }, pauseFile));
  const server = createServer({ noDelay: true }, (socket) =>
    serveRelay(socket, {
      doorOpenedBy: (secret) => (secret === open.callerSecret ? open : undefined),
      answer: (_door, payload, startedAt) => open.answer(payload, startedAt, []),
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');

  for (let n = 0; n < CALLS; n++) {
    const tool = {
      tool_name: 'Bash',
      tool_input: { command: COMMANDS[n % COMMANDS.length] },
      tool_use_id: `call-${n}`,
    };
    const socket = connect((server.address() as AddressInfo).port, '127.0.0.1');
    socket.write(`${open.callerSecret}\n`);
    await once(socket, 'data');
    socket.write(
      `${JSON.stringify({ session_id: 'warm-up', cwd: PROJECT, hook_event_name: 'PreToolUse', ...tool })}\0`,
    );
    await once(socket, 'data');
    socket.destroy();
    if (n % 100 === 0) database.exec('DELETE FROM audit');
  }
  audit.close();
  server.close();
}
