import { Argument, type Command, Option } from 'commander';
import { COMPUTES } from '../fleet/admission/vocabulary.ts';
import { lazily } from './action.ts';
import { count, duration, pauseDuration, port, retention } from './arguments.ts';
import { withAuditFilters } from './audit-filters.ts';
import { declareFleet } from './fleet/verbs.ts';

const CONFIG = ['--config <file>', 'use this policy, not the nearest aw.yaml'] as const;
const HOST = 'the agent, such as claude or codex';
const JSON_OUTPUT = ['--json', 'print only JSON'] as const;

/** Every verb and its flags, in the order that `--help` shows them. */
export function declareVerbs(program: Command): void {
  declareRunning(program.commandsGroup('Run agents:'));
  declarePolicy(program.commandsGroup('Write and try a policy:'));
  declareOversight(program.commandsGroup('Watch and step in:'));
  declareFleet(program.commandsGroup('Run a fleet:'));
  declareParts(program.commandsGroup('Parts:'));
  program.helpCommand('help [command]', 'Show how a command is used.');
  // Only now, or each verb would inherit it.
  program.showHelpAfterError('`reins run AGENT` starts an agent, and `reins --help` lists the commands.');
}

function declareRunning(program: Command): void {
  program
    .command('run')
    .description('Start an agent under the policy.')
    .usage('[--config <file>] <agent> [-- args...]')
    .argument('<agent>', 'a key of spec.agents or, with no aw.yaml, an adapter such as claude')
    .argument('[args...]', "the agent's own arguments")
    .option(...CONFIG)
    .addOption(new Option('--dedicated').hideHelp())
    .showHelpAfterError("The agent's own arguments go after --, as in: reins run claude -- -p hello")
    .action(lazily(async () => (await import('./verbs/run.ts')).run));

  const PROJECT = ['--project', "in this project's own settings, for a team to commit"] as const;
  program
    .command('install')
    .description('Make the hooks permanent, for an agent started from an editor or by its own name.')
    .argument('<host>', HOST)
    .option(...PROJECT)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/install.ts')).install));

  program
    .command('uninstall')
    .description('Take installed hooks out again.')
    .argument('<host>', HOST)
    .option(...PROJECT)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/install.ts')).uninstall));

  program
    .command('doctor')
    .description('Prove that the protection is on, with a live probe that needs no key.')
    .argument('[host...]', 'by default, each agent found on PATH')
    .option('--no-probe', 'start no agent, but to ask its version')
    .option('--use-account', 'also probe an agent that runs only with your own account, at the cost of one turn')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/doctor.ts')).doctor));

  program
    .command('agent')
    .description('Run the agent that ./agent.hcl declares, under the policy.')
    .option('-p, --prompt <text>', 'work on this prompt with no one to ask, print the answer and exit')
    .option('--profile <name>', 'use this agent_profile, not default')
    .option('--resume [session]', "go on with this session, or with this folder's latest")
    .option('--file <file>', 'use this file, not ./agent.hcl')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .addOption(new Option('--door <folder>').hideHelp())
    .action(lazily(async () => (await import('./verbs/agent.ts')).agent));

  program
    .command('hook')
    .description("Print a command for a host's hook settings, and make sure that it works.")
    .argument('<host>', HOST)
    .requiredOption('--print', 'print the command')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/hook.ts')).hook));

  program
    .command('demo')
    .description('See the default policy at work, with no agent or key. Runs none of the calls.')
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/demo.ts')).demo));
}

function declarePolicy(program: Command): void {
  program
    .command('init')
    .description('Write the default policy here, as a commented aw.yaml.')
    .argument('[agent...]', 'the adapters that it is for; by default those found on PATH')
    .option('--force', 'replace an aw.yaml that is here')
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/init.ts')).init));

  program
    .command('validate')
    .description('Check config files against every static rule. Starts nothing.')
    .argument('<file...>')
    .addOption(
      new Option('--compute <name>', 'check them as OpenClaw Configurations for this Compute').choices(COMPUTES),
    )
    .addOption(new Option('--sarif', 'print only SARIF 2.1.0').conflicts('json'))
    .option(...JSON_OUTPUT)
    .showHelpAfterError('The files follow, as in: reins validate aw.yaml')
    .action(lazily(async () => (await import('./verbs/validate.ts')).validate));

  program
    .command('admit')
    .description('Check that the hosts and providers can enforce a policy. Needs no agent or key.')
    .argument('<file>')
    .option(...JSON_OUTPUT)
    .showHelpAfterError('One file follows, as in: reins admit aw.yaml')
    .action(lazily(async () => (await import('./verbs/admit.ts')).admit));

  program
    .command('check')
    .description('Show what the policy would say to a call, without running it.')
    .argument('[command]', 'a shell command; without one, reads {tool, input, cwd} a line from stdin')
    .option(...CONFIG)
    .option('--agent <name>', "whose call it is; by default the policy's first agent")
    .option(...JSON_OUTPUT)
    .showHelpAfterError("The command goes in quotes, as in: reins check 'git push --force'")
    .action(lazily(async () => (await import('./verbs/check.ts')).check));

  program
    .command('replay')
    .description('Show what the policy would have done to past sessions. Runs none of their calls.')
    .argument('[path...]', "transcripts, or folders of them; by default Claude Code's and Codex's own")
    .option(...CONFIG)
    .option('--against <file>', 'show what would change with this policy in its place')
    .option('--examples <count>', 'how many calls to show for each rule', count, 3)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/replay.ts')).replay));

  program
    .command('trust')
    .description('Approve the policy and the agent.hcl found here, and the project scripts they name.')
    .argument('[file]', 'approve this file instead')
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/trust.ts')).trust));

  program
    .command('lock')
    .description('Download the providers of ./agent.hcl, and pin their versions and checksums.')
    .option('--upgrade', 'take the newest versions that the constraints allow')
    .option('--platform <os_arch...>', 'also pin these platforms, such as darwin_arm64')
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/lock.ts')).lock));

  program
    .command('provider')
    .description('Serve a built-in as an aw-provider/v1alpha1 program: one request on stdin, one reply on stdout.')
    .argument('<name>', 'guard or redact')
    .action(lazily(async () => (await import('./verbs/provider.ts')).provider));
}

function declareOversight(program: Command): void {
  const audit = withAuditFilters(program.command('audit'))
    .description('Show the record of calls and verdicts.')
    .option(...CONFIG)
    .option('--agent <name>', 'only this agent')
    .option('--project <folder>', 'only the project that holds this folder')
    .option('--failed', 'only where a step failed')
    .option('-n, --last <count>', 'only the newest rows (default: 50; with --json, all)', count)
    .option('-f, --follow', 'go on printing rows as they come')
    .option('--json', 'print a JSON object a line')
    .hook('preSubcommand', (parent, verb) => {
      for (const name of ['config', 'json']) verb.setOptionValue(name, parent.getOptionValue(name));
    })
    .action(lazily(async () => (await import('./verbs/audit.ts')).list));
  audit
    .command('show')
    .description("Show one row with its steps, and its call from the agent's own transcript.")
    .argument('<id>', 'from the first column of `reins audit`', count)
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/audit-show.ts')).auditShow));
  audit
    .command('verify')
    .description('Check the hash chain.')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/audit.ts')).verify));
  audit
    .command('retain')
    .description('Show or set how long rows are kept. Setting it is for a person only.')
    .argument('[duration]', 'such as 90d, or forever, which is the default', retention)
    .option('-y, --yes', 'do not ask for confirmation')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/audit-retain.ts')).retain));
  audit.showHelpAfterError('Add --help to see its filters, and its commands: show, verify and retain.');

  program
    .command('console')
    .description('Serve a page for this machine: calls as they happen, coverage and a playground.')
    .option('--port <number>', 'on 127.0.0.1; 0 takes any that is free', port, 0)
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/console.ts')).serveConsole));

  program
    .command('allow')
    .description('Let a blocked call through. For a person only.')
    .argument('[id]', 'from the block message; without one, lists recent blocks')
    .option('--session', 'grant its rule and target for the rest of that session')
    .option('-y, --yes', 'do not ask for confirmation')
    .option(...CONFIG)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/allow.ts')).allow));

  program
    .command('pause')
    .description('Suspend all enforcement for a while. For a person only.')
    .argument('<duration>', 'such as 15m; 0 ends a pause', pauseDuration)
    .option(...JSON_OUTPUT)
    .action(lazily(async () => (await import('./verbs/pause.ts')).pause));
}

function declareParts(program: Command): void {
  const daemon = program.command('daemon').description('Start, inspect, reload or stop the daemon.');
  const daemonVerb = (name: string, description: string) =>
    daemon
      .command(name)
      .description(description)
      .option(...CONFIG)
      .option(...JSON_OUTPUT);
  const daemonVerbs = () => import('./verbs/daemon.ts');
  daemonVerb('start', "Start the policy's daemon.")
    .option('--foreground', 'stay in the foreground, as under a service manager')
    .option('--idle <duration>', 'how long an on_demand daemon outlives its last use (default: 10m)', duration)
    .action(lazily(async () => (await daemonVerbs()).start));
  daemonVerb('status', 'Show the daemon and the agents that it serves.').action(
    lazily(async () => (await daemonVerbs()).status),
  );
  daemonVerb('reload', 'Put running agents under their policy files as they are now.').action(
    lazily(async () => (await import('./verbs/reload.ts')).reload),
  );
  daemonVerb('stop', 'Stop the daemon. An on_demand one starts again when a hook needs it.').action(
    lazily(async () => (await daemonVerbs()).stop),
  );
  daemon
    .command('serve', { hidden: true })
    .argument('<settings>')
    .action(lazily(async () => (await import('./verbs/serve.ts')).serveDetached));

  program
    .command('codex-harness', { hidden: true })
    .argument('<port>')
    .argument('<program>')
    .argument('[args...]')
    .action(lazily(async () => (await import('./verbs/codex-harness.ts')).codexHarness));

  program
    .command('completion')
    .description('Print the script that completes these commands in a shell.')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell) => (await import('./verbs/completion.ts')).completion(shell, program));

  program
    .command('prepare-hooks', { hidden: true })
    .argument('<host>')
    .action(lazily(async () => (await import('./verbs/hook.ts')).prepareHooks));

  program
    .command('recover', { hidden: true })
    .argument('<folder>')
    .argument('<delivery>')
    .argument('<adapter>')
    .argument('<route>')
    .argument('<pause-file>')
    .action(lazily(async () => (await import('./verbs/recover.ts')).recover));
}
