// Programs that run a command in a container.
import { CONTAINER_WORKDIR } from '../facts/facts.ts';
import { baseName, resolvePath } from '../facts/paths.ts';
import { byName, SOME, splitAssignment } from '../facts/text.ts';
import type { Host } from '../shell/shell.ts';
import { leadingOptions, type Options, options } from './options.ts';
import { each, type ProgramTable, type Run } from './program.ts';

const dockerOptions = leadingOptions(`-H --host -c --context --config -l --log-level -f --file -p --project-name
  --profile --env-file --project-directory -n --ansi --progress`);
const containerOptions = leadingOptions(`-e --env --env-file -u --user -w --workdir --index --detach-keys -v --volume
  --mount --name --network --net -p --publish --entrypoint --platform -h --hostname -l --label -m --memory --cpus --gpus
  --add-host --cap-add --cap-drop --device --link --pull --restart --security-opt --shm-size --tmpfs --volumes-from
  --ulimit --dns --ipc --pid --userns --group-add --runtime --expose --log-driver --log-opt --sysctl --network-alias`);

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
  return pairs.flatMap(([source, inside]) =>
    source && inside
      ? { inside: resolvePath('/', inside), outside: /^[./]/.test(source) ? shell.resolve(source) : undefined }
      : [],
  );
}

/** The images that start a tool with the arguments they are given, and that tool. */
const ENTRY_POINTS = byName({
  terraform: 'terraform',
  opentofu: 'tofu',
  pulumi: 'pulumi',
  'aws-cli': 'aws',
  kubectl: 'kubectl',
  rclone: 'rclone',
  mc: 'mc',
  git: 'git',
});

function docker(run: Run): string | undefined {
  let [verb, ...rest] = dockerOptions(run.args).operands;
  const composed = verb === 'compose' || run.name.endsWith('-compose');
  if (verb === 'compose' || verb === 'container') [verb, ...rest] = dockerOptions(rest).operands;
  if (verb === 'cp') return run.exec(['scp', ...rest]);
  if (verb !== 'exec' && verb !== 'run') return undefined;
  const given = containerOptions(rest);
  const [name = '', ...argv] = given.operands;
  const env = Object.fromEntries(given.values('-e', '--env').map((pair) => splitAssignment(pair) ?? [pair, '']));
  // The volumes of a service or of another container outlive this one, and where they are mounted is not known.
  const throwaway = verb === 'run' && !composed && !given.has('--volumes-from');
  const host = throwaway ? { name, mounts: mountsOf(given, run) } : { name };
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

export const CONTAINERS: ProgramTable = {
  ...each('docker podman nerdctl finch docker-compose podman-compose', docker),
  ...each('kubectl oc k', kubectl),
  kubecolor: ({ args, exec }) => exec(['kubectl', ...args]),
  // These run their arguments in the project's own container.
  ...each('ddev sail lando', ({ name, args, shell, exec }) =>
    exec(args.slice(args[0] === 'exec' ? 1 : 0), shell.at({ name }, CONTAINER_WORKDIR)),
  ),
};
