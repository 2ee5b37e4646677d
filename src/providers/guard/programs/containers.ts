// Programs that run a command on another machine or in a container.
import { CONTAINER_WORKDIR, REMOTE_HOME } from '../facts/facts.ts';
import { baseName, resolvePath } from '../facts/paths.ts';
import { SOME } from '../facts/text.ts';
import type { Host } from '../shell/shell.ts';
import { leadingOptions, type Options, options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';
import { splitAssignment } from './shell-builtins.ts';

const sshOptions = leadingOptions('-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w');

function ssh({ args, shell, exec, script }: Run): string {
  const [name = '', ...rest] = sshOptions(args).operands;
  const command = sshOptions(rest).operands.join(' ');
  const remote = shell.at({ name }, REMOTE_HOME);
  return command === '' ? exec(['sh'], remote) : script(command, remote);
}

const dockerOptions = leadingOptions(
  '-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file --project-directory -n',
);
const containerOptions = leadingOptions(`-e --env --env-file -u --user -w --workdir --index --detach-keys -v --volume
  --mount --name --network --net -p --publish --entrypoint --platform -h --hostname -l --label -m --memory --cpus --gpus
  --add-host --cap-add --cap-drop --device --link --pull --restart --security-opt --shm-size --tmpfs --volumes-from`);

function mountsOf(given: Options, { shell }: Run): NonNullable<Host['mounts']> {
  const field = (mount: string, key: RegExp) =>
    mount
      .split(',')
      .map(splitAssignment)
      .find((pair) => key.test(pair?.[0] ?? ''))?.[1];
  const pairs = [
    ...given.values('-v', '--volume').map((volume) => volume.split(':')),
    ...given
      .values('--mount')
      .map((mount) => [field(mount, /^(?:source|src)$/), field(mount, /^(?:target|dst|destination)$/)]),
  ];
  return pairs.flatMap(([outside, inside]) =>
    outside && inside && /^[./]/.test(outside)
      ? { outside: shell.resolve(outside), inside: resolvePath('/', inside) }
      : [],
  );
}

/** The images that start a tool with the arguments they are given, and that tool. */
const ENTRY_POINTS = new Map(
  Object.entries({
    terraform: 'terraform',
    opentofu: 'tofu',
    pulumi: 'pulumi',
    'aws-cli': 'aws',
    kubectl: 'kubectl',
    rclone: 'rclone',
    mc: 'mc',
    git: 'git',
  }),
);

function docker(run: Run): string | undefined {
  let [verb, ...rest] = dockerOptions(run.args).operands;
  const composed = verb === 'compose' || run.name.endsWith('-compose');
  if (verb === 'compose' || verb === 'container') [verb, ...rest] = dockerOptions(rest).operands;
  if (verb === 'cp') return run.exec(['scp', ...rest]);
  if (verb !== 'exec' && verb !== 'run') return undefined;
  const given = containerOptions(rest);
  const [name = '', ...argv] = given.operands;
  const env = Object.fromEntries(given.values('-e', '--env').map((pair) => splitAssignment(pair) ?? [pair, '']));
  const mounts = mountsOf(given, run);
  // A service's volumes, or a named one, outlive the container.
  const keepsData = composed || (mounts.length === 0 && given.has('-v', '--volume', '--mount', '--volumes-from'));
  const host = verb === 'run' && !keepsData ? { name, mounts } : { name };
  const inside = run.shell.at(host, resolvePath('/', given.value('-w', '--workdir') ?? CONTAINER_WORKDIR), env);
  const tool = verb === 'run' ? ENTRY_POINTS.get(baseName(name).replace(/[:@].*/s, '')) : undefined;
  const entry = given.value('--entrypoint') ?? tool;
  return run.exec([...(entry ? [entry] : []), ...argv.slice(argv[0] === '--' ? 1 : 0)], inside);
}

export const kubectlOptions = options(`-n --namespace --context --cluster --kubeconfig --user -s --server --token --as
  -c --container -l --selector -f --filename -k -o --output --grace-period --timeout --request-timeout --field-selector
  --image -v`);

function kubectl({ args, stdin, shell, exec }: Run): string | undefined {
  const given = kubectlOptions(args);
  const { operands, separator = 2 } = given;
  const [verb = '', name = ''] = operands;
  if (verb === 'get' && given.value('-o', '--output') === 'name') return `${name}/${SOME}\n`;
  if (verb === 'delete' && name === '') {
    const manifests = given.values('-f', '--filename').map((file) => shell.contentOf(file, stdin));
    if (manifests.some((text) => /^kind: Namespace\b/m.test(text))) return exec(['kubectl', ...args, 'namespace']);
  }
  if (verb === 'cp') return exec(['scp', ...operands.slice(1)]);
  if (!['exec', 'rsh', 'run', 'debug'].includes(verb)) return undefined;
  return exec(operands.slice(separator), shell.at(verb === 'run' ? { name, mounts: [] } : { name }, CONTAINER_WORKDIR));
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

export const CONTAINERS: ProgramTable = {
  ...each('ssh autossh mosh', ssh),
  ...each('pssh parallel-ssh pdsh clush', fleetSsh),
  ...each('tsh tailscale', ({ args, exec }) => (args[0] === 'ssh' ? exec(args) : undefined)),
  ...each('docker podman nerdctl docker-compose podman-compose', docker),
  ...each('kubectl oc k', kubectl),
  ...each('vagrant fly flyctl lxc incus multipass minikube', toolSsh),
  ansible({ args, shell, script }) {
    const given = ansibleOptions(args);
    return script(given.value('-a', '--args') ?? '', shell.at({ name: given.operands[0] ?? '' }, REMOTE_HOME));
  },
};
