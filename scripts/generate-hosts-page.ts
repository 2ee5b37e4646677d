// Writes docs/hosts.md from the hosts' capability tables.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type Capabilities, CONTROLS, NONE, type Support } from '../src/engine/capabilities.ts';
import { EVENT_NAMES } from '../src/engine/vocabulary.ts';
import type { Route } from '../src/hosts/host.ts';
import { HOSTS } from '../src/hosts/registry.ts';

export const HOSTS_PAGE = fileURLToPath(new URL('../docs/hosts.md', import.meta.url));

const INTRODUCTION = `# Hosts

<!-- Generated from src/hosts by \`npx tsx scripts/generate-hosts-page.ts\`. -->

What each agent lets Reins enforce. [Admission](running.md#admission) uses these same tables.

- **yes**: covered, and a test with the real agent shows it.
- **partly**: covered but for the holes listed under the table.
- **no**: the agent has no way to do it.
- **?** after a word: no test with the real agent has shown it. Qoder, Hermes and QwenPaw are tested only against stand-ins.

In the first three tables, a cell or a hole that no test shows fails the tests. For hooks that do not load, see
[Proof that the hooks are live](running.md#proof-that-the-hooks-are-live).`;

const ROUTES: Record<Route, string> = {
  launched: 'Started by `reins run`',
  installed: 'After `reins install`',
  printed: 'Through `reins hook --print` or `reins install --project`',
  dedicated: 'As the Harness and the Gateway of [dedicated Codex](fleet/dedicated-codex.md)',
};

const ROWS = [
  ...CONTROLS.map((name) => ({ name, of: ({ controls }: Capabilities) => controls[name] })),
  ...EVENT_NAMES.map((name) => ({ name, of: ({ events }: Capabilities) => events[name] ?? NONE })),
];

const WORDS = { full: 'yes', partial: 'partly', none: 'no' };
const cell = ({ level, verified }: Support) => WORDS[level] + (verified || level === 'none' ? '' : '?');

function table([heading = [], ...rows]: string[][]): string {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function routeSection(route: Route): string {
  const columns = HOSTS.flatMap(({ adapter, routes }) =>
    routes[route] ? { adapter, capabilities: routes[route] } : [],
  );
  const matrix = table([
    ['', ...columns.map(({ adapter }) => adapter)],
    ...ROWS.map(({ name, of }) => [`\`${name}\``, ...columns.map(({ capabilities }) => cell(of(capabilities)))]),
  ]);
  const holes = columns.flatMap(({ adapter, capabilities }) => {
    const rowsWith = (hole: string) =>
      ROWS.filter(({ of }) => of(capabilities).holes.includes(hole)).map(({ name }) => `\`${name}\``);
    const distinct = new Set(ROWS.flatMap(({ of }) => of(capabilities).holes));
    return [...distinct].map((hole) => `- **${adapter}**, ${rowsWith(hole).join(', ')}: ${hole}.`);
  });
  return [`## ${ROUTES[route]}`, matrix, holes.join('\n')].filter(Boolean).join('\n\n');
}

export function hostsPage(): string {
  const overview = table([
    ['Agent', 'Adapter', 'Versions', 'Longest budget'],
    ...HOSTS.map(({ title, adapter, testedVersions, routes }) => [
      `[${title}](hosts/${adapter}.md)`,
      `\`${adapter}\``,
      `\`${testedVersions}\``,
      `${routes.launched.maxBudgetMs / 1000} s`,
    ]),
  ]);
  return `${[INTRODUCTION, overview, ...(Object.keys(ROUTES) as Route[]).map(routeSection)].join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(HOSTS_PAGE, hostsPage());
