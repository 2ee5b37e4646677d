import { basename } from 'node:path';
import { visible } from '../../diagnostics/render.ts';
import type { Plan } from '../../engine/plan.ts';
import type { Host } from '../../hosts/host.ts';
import { hostNamed, OUTSIDE_HOSTS } from '../../hosts/registry.ts';
import { findProgram } from '../../process/find-program.ts';
import { type ConfigOption, type JsonOption, loadContext } from '../context.ts';
import { type Finding, note, problem } from '../doctor/finding.ts';
import { checkHost } from '../doctor/host-checks.ts';
import type { ProbeOptions } from '../doctor/probe.ts';
import { checkReins } from '../doctor/reins-checks.ts';

type Options = ConfigOption & JsonOption & ProbeOptions & { readonly probe?: boolean };

export async function doctor(names: string[], options: Options): Promise<number> {
  const named = names.map(hostNamed);
  // If the reader goes away early, nothing has been proved.
  process.exitCode = 1;
  const sections: { subject: string; findings: Finding[] }[] = [];
  const add = (subject: string, title: string, findings: Finding[]) => {
    sections.push({ subject, findings });
    if (!options.json) console.log(`${[title, ...findings.map(describe)].join('\n')}\n`);
  };

  add('policy', 'Reins', await checkReins(options));
  const context = await loadContext({ config: options.config, whenUntrusted: 'keep_last' }).catch(() => undefined);
  for (const host of named.length > 0 ? named : OUTSIDE_HOSTS) {
    const program = programOf(host, context?.plan);
    if (program) add(host.adapter, `${host.title} (${visible(program)})`, await checkHost(host, program, options));
    else if (named.length > 0)
      add(host.adapter, host.title, [problem('found', `${host.program} is not on PATH.`, `Install ${host.title}.`)]);
  }
  if (sections.length === 1) {
    const programs = OUTSIDE_HOSTS.map(({ program }) => program).join(', ');
    add('agents', 'Agents', [note('found', 'No agent is on PATH.', `Install one of: ${programs}.`)]);
  }

  const problems = sections.flatMap(({ findings }) => findings).filter(({ status }) => status === 'problem').length;
  const said = problems === 0 ? 'No problems.' : `${problems} ${problems === 1 ? 'problem' : 'problems'}.`;
  console.log(options.json ? JSON.stringify({ ok: problems === 0, sections }) : said);
  return problems === 0 ? 0 : 1;
}

/** The policy's own path to the agent, unless that is a wrapper, and else the one on PATH. */
function programOf({ adapter, program }: Host, plan: Plan | undefined): string | undefined {
  const declared = [...(plan?.agents.values() ?? [])].find(
    (agent) => agent.adapter === adapter && basename(agent.argv[0]) === program,
  );
  return findProgram(declared?.argv[0] ?? program, process.env, process.cwd());
}

function describe({ check, status, message, fix }: Finding): string {
  const line = `  ${(status === 'problem' ? 'PROBLEM' : status).padEnd(9)}${check.padEnd(21)}${visible(message)}`;
  return fix ? `${line}\n${' '.repeat(32)}Fix: ${visible(fix)}` : line;
}
