// `reins validate` on each format: an everyday file, and large ones to show how the time grows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REINS } from '../test/support/command.ts';
import { writeFiles } from '../test/support/scratch.ts';
import { numbered } from './commands.ts';
import { execute, type Figure, NODE_START, race } from './measure.ts';
import { atSite } from './site.ts';

const SIZES = [2000, 20_000];

const AGENT = `required_providers {
  llm   = { source = "builtin/anthropic" }
  shell = { source = "builtin/shell" }
  notes = { source = "github.com/example/notes", version = "~> 1.2" }
}
provider "llm" {
  api_key = env("KEY")
}
agent_profile "default" {
  model {
    primary {
      provider = "llm"
      id       = "any-model"
    }
  }
  tools     = ["shell.*", "notes.*"]
  max_turns = 50
}
`;

const PROVIDER = `    own:
      protocol: aw-provider/v1alpha1
      transport: { type: stdio, location: agent, argv: [./own] }
      timeout_ms: 1000
      max_output_bytes: 1024
      config:
`;

/** Each gives a valid file with that many entries of one kind. */
function formats(policy: string): Record<string, (entries: number) => string> {
  return {
    'aw.yaml': (entries) =>
      policy.replace(
        /^ {2}providers:\n/m,
        `$&${PROVIDER}${numbered(entries, (n) => `        word${n}: [one, two]\n`)}`,
      ),
    'agent.hcl': (entries) =>
      AGENT + numbered(entries, (n) => `policy "p${n}" {\n  match  = { tool_name = "t${n}" }\n  action = "deny"\n}\n`),
    'openclaw.json': (entries) =>
      `{\n  agents: { defaults: { model: "anthropic/any-model" } },\n  skills: { entries: {\n${numbered(entries, (n) => `    skill${n}: { enabled: true },\n`)}  } },\n}\n`,
  };
}

export function validate(): Promise<Figure[]> {
  return atSite(async (site) => {
    site.reins(['init', 'claude']);
    site.env.KEY = 'dummy';
    const writers = Object.entries(formats(readFileSync(join(site.cwd, 'aw.yaml'), 'utf8')));
    const contenders = (entries: number) =>
      writers.map(([name, write]) => {
        const [file, text] = [`${entries}/${name}`, write(entries)];
        writeFiles(site.cwd, { [file]: text });
        const run = () => void execute([...REINS, 'validate', file], site);
        return [`${name}, ${Math.ceil(text.length / 1000)} kB`, run] as const;
      });
    const { node, ...everyday } = await race(
      { node: () => void execute(NODE_START, site), ...Object.fromEntries(contenders(5)) },
      { rounds: 21 },
    );
    const large = await race(Object.fromEntries(SIZES.flatMap(contenders)), { rounds: 3, warmUp: 0 });
    const figures = (times: Record<string, number>, atMost?: number) =>
      Object.entries(times).map(([name, ms]) => ({ name, ms, ratio: { of: 'Node starts', value: ms / node, atMost } }));
    return [{ name: "node -e ''", ms: node }, ...figures(everyday, 3), ...figures(large)];
  });
}
