import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { lazily } from '../action.ts';
import { count, port, webAddress } from '../arguments.ts';
import { withAuditFilters } from '../audit-filters.ts';
import { DELETABLE, READABLE } from './kinds.ts';

const DATA = ['--data <folder>', "the control plane's folder (default: fleet, in Reins's state folder)"] as const;
const NAMESPACE = ['-n, --namespace <name>', 'needed if there is more than one'] as const;
const NO_WAIT = ['--no-wait', 'return once the request is accepted'] as const;

export function declareFleet(program: Command): void {
  const fleet = program
    .command('fleet')
    .description('Deploy OpenClaw agents under a policy: the control plane and its client.');
  const clientVerb = (name: string, description: string) =>
    fleet
      .command(name)
      .description(description)
      .option('--url <url>', 'the control plane (default: REINS_URL, or the one that serves --data)')
      .option(...DATA)
      .option('--json', 'print only JSON');
  const changes = () => import('./change.ts');

  fleet
    .command('serve')
    .description('Run the control plane. Its Agents outlive it.')
    .option('--port <number>', '0 takes any that is free', port, 7466)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option(...DATA)
    .option('--console-url <url>', 'where people open the console, if that is by a name or behind a proxy', webAddress)
    .option('--database <url>', 'PostgreSQL (default: REINS_DATABASE_URL, or SQLite in the data folder)')
    .option('--installation <file>', "the Installation's settings (default: the local Compute)")
    .action(lazily(async () => (await import('./serve.ts')).serve));

  clientVerb('apply', 'Make a Namespace match a manifest, and deploy what has changed.')
    .requiredOption('-f, --file <file>', 'the manifest')
    .option('--dry-run', 'show the differences, and change nothing')
    .option(...NO_WAIT)
    .action(lazily(async () => (await import('./apply.ts')).apply));

  fleet
    .command('render')
    .description("Print a manifest's Agents as Kubernetes objects, for GitOps. It needs no control plane or cluster.")
    .requiredOption('-f, --file <file>', 'the manifest')
    .requiredOption('--installation <file>', "the Installation's settings")
    .option('--json', 'print a JSON List')
    .action(lazily(async () => (await import('./render.ts')).render));

  clientVerb('get', 'List resources, or show one.')
    .argument('[kind]', `${Object.keys(READABLE).join(', ')} (default: agents)`, kindAmong(Object.keys(READABLE)))
    .argument('[name]', "for revisions, the Agent's")
    .option(...NAMESPACE)
    .action(lazily(async () => (await import('./get.ts')).get));

  clientVerb('logs', "Show an Agent's log.")
    .argument('<agent>')
    .option(...NAMESPACE)
    .option('--tail <count>', 'how many lines, up to 1000', count, 200)
    .option('-f, --follow', 'go on printing lines as they come')
    .action(lazily(async () => (await import('./get.ts')).logs));

  withAuditFilters(clientVerb('audit', "Show the Agents' tool calls and verdicts."))
    .argument('[agent]', 'default: all of them')
    .option('-n, --namespace <name>', 'default: all of them')
    .option('--last <count>', 'how many of the newest rows, up to 1000', count, 50)
    .action(lazily(async () => (await import('./audit.ts')).audit));

  clientVerb('allow', "Let an Agent's blocked call through. With no id, list its recent blocks.")
    .argument('<agent>')
    .argument('[id]', 'from the block')
    .option(...NAMESPACE)
    .option('--session', 'allow that rule and target for the rest of the session')
    .option('-y, --yes', 'do not ask')
    .action(lazily(async () => (await import('./allow.ts')).allow));

  clientVerb('token', "Print the token or password that is generated for an Agent's gateway.")
    .argument('<agent>')
    .option(...NAMESPACE)
    .action(lazily(async () => (await changes()).printToken));

  clientVerb('stop', 'Stop an Agent. Its state and workspace stay.')
    .argument('<agent>')
    .option(...NAMESPACE)
    .option(...NO_WAIT)
    .action(lazily(async () => (await changes()).stop));

  clientVerb('rollback', 'Deploy an earlier revision again.')
    .argument('<agent>')
    .option('--to <revision>', 'its number (default: the one that served before the last)', count)
    .option(...NAMESPACE)
    .option(...NO_WAIT)
    .action(lazily(async () => (await changes()).rollback));

  clientVerb('delete', 'Delete a resource, or revoke a key. An Agent goes with its state and workspace.')
    .addArgument(new Argument('<kind>', DELETABLE.join(', ')).argParser(kindAmong(DELETABLE)))
    .argument('<name>', 'or its id')
    .option(...NAMESPACE)
    .option(...NO_WAIT)
    .action(lazily(async () => (await changes()).remove));

  clientVerb('key', 'Create a key, and print it once.')
    .argument('<name>')
    .addOption(new Option('--access <access>', 'what it may do').choices(['read', 'write']).default('read'))
    .option('-n, --namespace <name>', 'limit it to this Namespace')
    .action(lazily(async () => (await changes()).createKey));

  fleet
    .command('supervise', { hidden: true })
    .argument('<folder>')
    .argument('[revision]')
    .action(async (folder: string, revision?: string) => {
      await (await import('../../fleet/compute/local/supervisor.ts')).supervise(folder, revision);
      process.exit();
    });
  fleet
    .command('keep', { hidden: true })
    .argument('<bundle>')
    .option('--try')
    .action(lazily(async () => (await import('./container.ts')).keep));
  fleet
    .command('host', { hidden: true })
    .option('--units-for <account>')
    .action(lazily(async () => (await import('./host.ts')).host));
  fleet.command('inside', { hidden: true }).action(lazily(async () => (await import('./container.ts')).inside));
}

/** Takes the singular too. */
function kindAmong(kinds: readonly string[]): (text: string) => string {
  return (text) => {
    const kind = kinds.find((each) => [text, `${text}s`, text.replace(/y$/, 'ies')].includes(each));
    if (!kind) throw new InvalidArgumentError(`It must be one of: ${kinds.join(', ')}.`);
    return kind;
  };
}
