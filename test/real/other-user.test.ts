// What a second user of the machine can do with a daemon that this test starts. Only root can become another user.
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { DaemonClient } from '../../src/daemon/client.ts';
import { REINS, run } from '../support/command.ts';
import { relayTicket } from '../support/false-daemon.ts';
import { BY_THE_GUARD, DESTRUCTIVE, Hook } from '../support/hooks.ts';
import { Workspace } from '../support/workspace.ts';

const NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
const asOther = (script: string, ...args: string[]) =>
  run([...NOBODY, 'bash', '-c', script, 'other', ...args], { cwd: '/' });

const CONNECT = 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])';

// A long path puts the socket outside the state folder.
test.each(['home', 'home'.repeat(30)])(
  'another user can neither read the state nor get an answer (%#)',
  async (homeName) => {
    const space = new Workspace({ 'open.txt': 'for anyone' }, { homeName });
    // Nothing but Reins's own modes stands in the way: the folders above are open, and the umask takes nothing away.
    const setUp = 'umask 0; mkdir -p ~/.local/state; "$@" init claude && "$@" hook claude --print';
    chmodSync(space.root, 0o755);
    const printed = await run(['sh', '-c', setUp, 'sh', ...REINS], { cwd: space.project, env: space.env });
    const hook = new Hook(space, printed.stdout.trim().split('\n').at(-1) ?? '');
    expect(await hook.before(DESTRUCTIVE)).toMatch(BY_THE_GUARD);
    const control = await asOther('cat "$1"; ls "$2"', space.path('open.txt'), dirname(space.stateDir));
    expect(control, control.stderr).toMatchObject({ status: 0, stdout: 'for anyonereins\n' });

    const paths = ['.', ...readdirSync(space.stateDir, { recursive: true, encoding: 'utf8' })].map((name) =>
      join(space.stateDir, name),
    );
    expect(paths.join()).toMatch(/audit\.db.*ticket/);
    expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
    const tryEach = 'for path; do [ -r "$path" ] || [ -w "$path" ] || [ -x "$path" ] && echo "$path"; done';
    const { pid, endpoint } = DaemonClient.of(space.stateDir)?.card ?? expect.fail();
    expect((await asOther(tryEach, ...paths, endpoint, `/proc/${pid}/environ`)).stdout).toBe('');
    expect((await asOther('python3 -c "$1" "$2"', CONNECT, endpoint)).stderr).toContain('PermissionError');

    // Anyone can reach the port. Only the secret gets an answer, and no command line shows it.
    const { port, callerSecret } = relayTicket(join(space.stateDir, 'doors/claude-printed'));
    const greet = 'exec 3<>"/dev/tcp/127.0.0.1/$1" && echo connected && echo "$2" >&3 && head -c 32 <&3';
    expect((await asOther(greet, `${port}`, `claude-printed.${'0'.repeat(32)}`)).stdout).toBe('connected\n');
    expect((await asOther('cat "/proc/$1/cmdline"', `${pid}`)).stdout).not.toMatch(/[0-9a-f]{32}/);
    expect((await asOther(greet, `${port}`, callerSecret)).stdout).toMatch(/^connected\n[0-9a-f]{32}$/);
    expect((await asOther(`echo {} | ${hook.command}`)).status).toBe(2);
    expect(await space.audit()).toHaveLength(1);
  },
);
