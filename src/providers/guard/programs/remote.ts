// Programs that run a command on another machine.
import { REMOTE_HOME } from '../facts/facts.ts';
import { leadingOptions, options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';

const sshOptions = leadingOptions('-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w');

function ssh({ args, shell, exec, script }: Run): string {
  const [name = '', ...rest] = sshOptions(args).operands;
  const command = sshOptions(rest).operands.join(' ');
  const remote = shell.at({ name }, REMOTE_HOME);
  return command === '' ? exec(['sh'], remote) : script(command, remote);
}

const remoteOptions = options('-c -C --command -a --app --zone --project');

/** `gcloud compute ssh`, `vagrant ssh`, `fly ssh console` and the like. */
export function toolSsh({ name, args, shell, script }: Run): string | undefined {
  const given = remoteOptions(args);
  if (!given.operands.some((word) => /^(?:ssh|exec|execute-command)$/.test(word))) return undefined;
  const command =
    given.value('-c', '-C', '--command') ?? given.operands.slice(given.separator ?? args.length).join(' ');
  return script(command, shell.at({ name }, REMOTE_HOME));
}

const fleetOptions = leadingOptions('-h -H -l -p -t -O -x -o -e -w -g --hosts --host --user');

/** `pssh` and its like take the hosts as options. */
function fleetSsh({ name, args, shell, script }: Run): string {
  return script(fleetOptions(args).operands.join(' '), shell.at({ name }, REMOTE_HOME));
}

const ansibleOptions = options('-a --args -m -i -u -e -l');

export const REMOTE: ProgramTable = {
  ...each('ssh autossh mosh', ssh),
  ...each('pssh parallel-ssh pdsh clush', fleetSsh),
  ...each('tsh tailscale', ({ args, exec }) => (args[0] === 'ssh' ? exec(args) : undefined)),
  ...each('vagrant fly flyctl lxc incus multipass minikube', toolSsh),
  ansible({ args, shell, script }) {
    const given = ansibleOptions(args);
    return script(given.value('-a', '--args') ?? '', shell.at({ name: given.operands[0] ?? '' }, REMOTE_HOME));
  },
};
