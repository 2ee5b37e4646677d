import type { CommandFact, Facts } from '../facts/facts.ts';
import { byName } from '../facts/text.ts';
import { kubectlOptions } from '../programs/containers.ts';
import { hasPhrase, isRehearsal } from './phrases.ts';
import { eachCommand, once, type Rule } from './rule.ts';

/** Tearing down a whole stack, project, cluster or managed database. */
const TEARDOWNS = byName({
  'terraform tofu terragrunt':
    /^(?: (?!(?:plan|workspace|state|output|show|fmt|init|validate) )\S*)*? destroy(?:-all)? |^(?=.* apply ).* --?destroy(?:=true)? /,
  'pulumi cdk cdktf aws-cdk': /^(?! (?:stack|env|new) )(?!.* (?:preview|config|--preview-only) ).* (?:destroy|down) /,
  'serverless sls sst': /^ remove /,
  sam: /^ delete /,
  'eksctl kops': / delete cluster /,
  aws: / (?:cloudformation delete-stack|rds delete-db-(?:instance|cluster)|dynamodb delete-table|(?:eks|redshift) delete-cluster) /,
  gcloud: / (?:projects|sql (?:instances|databases)|container clusters) delete /,
  az: /^ (?:group|aks|sql (?:db|server)|(?:postgres|mysql) (?:flexible-)?server) delete /,
  bq: /^(?=.* rm ).* (?:-r|--recursive) /,
  heroku: /^ (?:apps:destroy|pg:reset) /,
  azd: /^(?!.* --preview ) down /,
  doctl: /^ (?:(?:kubernetes|k8s) cluster|databases) (?:delete|rm) /,
  'supabase neonctl': /^ projects delete /,
  turso: /^ db destroy /,
  pscale: /^ (?:database|db) delete /,
  wrangler: /^ d1 delete /,
  firebase: /^(?= firestore:delete ).* --all-collections /,
  'fly flyctl': /^ (?:apps )?destroy /,
});

const PURGES = byName({
  // `delete-objects` counts when its list is another command's output, and `sync` when its source is an empty folder.
  'aws awslocal':
    /^(?=.* s3 rm ).* --recursive | s3 rb | s3api delete-bucket |^(?=.* s3api delete-objects ).* --delete \uFDD0|^(?=.* s3 sync ).*(?:\/| )empty[\w-]{0,9}\/? s3:/,
  s5cmd: /^(?=.* rm ).*\* | rb /,
  b2: /^(?= rm ).* (?:-r|--recursive) |^ (?:bucket delete|delete-bucket) /,
  gsutil: /^(?=.* rm ).*(?: -[a-z]{0,3}[rR][a-z]{0,3} |(?:\/\*|\*\*) )| rb /,
  gcloud: /^(?=.* storage rm ).*(?: -[rR] | --recursive |(?:\/\*|\*\*) )| storage buckets delete /,
  az: / storage (?:(?:blob|file) delete-batch|(?:container|account|share) delete) |^(?= storage remove ).* --recursive /,
  azcopy: /^(?= (?:rm|remove) ).* --recursive/,
  s3cmd: /^(?=.* (?:del|rm) ).* (?:-r|--recursive) | rb /,
  'mc mcli': /^(?= rm ).* (?:-r|--recursive) |^ rb /,
  wrangler: /^ r2 bucket delete /,
  rclone: /^(?!.* -n ).* (?:purge|delete) /,
  oci: /^ os (?:object bulk-delete|bucket delete) /,
});

/** What a command is about: its bucket, or else its leading words. An option's value could be a secret. */
function subjectOf({ program, args }: CommandFact): string {
  const bucket = args.find((arg) => /^(?:s3|gs):\/\//.test(arg));
  const plain = args.filter(
    (arg, at) => arg[0] !== '-' && !arg.includes('=') && !/key|token|secret|pass/.test(args[at - 1] ?? ''),
  );
  return bucket ?? [program, ...plain].join(' ');
}

/** The plan files that `plan -destroy` makes in this call. */
const teardownPlans = once(({ commands }: Facts) => {
  const plans = commands.filter(({ args }) => args.includes('plan') && args.some((arg) => /^--?destroy$/.test(arg)));
  return new Set(plans.flatMap(({ args }) => / --?out[ =](\S+)/.exec(args.join(' '))?.[1] ?? []));
});

function tearsDown(command: CommandFact, facts: Facts): boolean {
  if (!TEARDOWNS.has(command.program)) return false;
  const { args } = command;
  return hasPhrase(TEARDOWNS, command) || (args.includes('apply') && teardownPlans(facts).has(args.at(-1) ?? ''));
}

function deletedNamespace(command: CommandFact): string | undefined {
  if (!/^(?:kubectl|oc|k|microk8s|k3s|minikube)$/.test(command.program) || isRehearsal(command)) return undefined;
  const given = kubectlOptions(command.args.filter((arg) => arg !== 'kubectl' && arg !== '--'));
  const [verb, kinds = '', ...rest] = given.operands;
  if (verb !== 'delete') return undefined;
  const named = [...kinds.split(','), ...rest.filter((item) => item.includes('/'))];
  const whole = named.some((kind) => /^(?:ns|namespaces?|projects?)(?:\/|$)/i.test(kind));
  const emptied = given.has('--all') && named.includes('all');
  return whole || emptied ? [kinds, ...rest, ...given.values('-n', '--namespace', '--context')].join(' ') : undefined;
}

export const CLOUD_RULES = {
  'cloud.destroy': {
    blocks: '`terraform destroy`, and the like for a whole stack, cloud project, cluster or managed database.',
    why: 'This would tear down live infrastructure and the data in it.',
    instead: 'Show what would go, as `terraform plan -destroy` does, and let the user run it.',
    example: { block: 'terraform destroy -auto-approve', allow: 'terraform plan -destroy' },
    find: eachCommand((command, _layout, facts) =>
      tearsDown(command, facts) ? `${subjectOf(command)} in ${command.cwd}` : undefined,
    ),
  },
  'cloud.delete-namespace': {
    blocks: 'Deleting a Kubernetes namespace, or everything in one.',
    why: 'This would delete every workload in a namespace.',
    instead: 'Delete the resources that you mean by name, or preview with `--dry-run=server`.',
    example: { block: 'kubectl delete namespace payments', allow: 'kubectl delete pod web-0 -n payments' },
    find: eachCommand(deletedNamespace),
  },
  'cloud.purge-bucket': {
    blocks: 'Removing a storage bucket, or deleting recursively in one.',
    why: 'This would delete many stored objects at once, perhaps for good.',
    instead: 'List them first, then delete single objects by name, or let the user run it.',
    example: { block: 'aws s3 rm s3://uploads --recursive', allow: 'aws s3 rm s3://uploads/old.png' },
    find: eachCommand((command) => (hasPhrase(PURGES, command) ? subjectOf(command) : undefined)),
  },
} satisfies Record<string, Rule>;
