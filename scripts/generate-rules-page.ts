// Writes docs/rules.md from the guard's rules.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { RULE_IDS } from '../src/providers/guard/rules/ids.ts';
import { RULES } from '../src/providers/guard/rules/index.ts';

export const RULES_PAGE = fileURLToPath(new URL('../docs/rules.md', import.meta.url));

const INTRODUCTION = `# The guard's rules

<!-- Generated from src/providers/guard/rules by \`npx tsx scripts/generate-rules-page.ts\`. -->

All of these are on by default. [The guard](guard.md) explains how to add rules, make exceptions and watch without
blocking. The examples assume a project in \`~/project\`, and the tests check each one.
`;

export function rulesPage(): string {
  const sections = RULE_IDS.map((id) => {
    const { blocks, why, instead, example } = RULES[id];
    const examples = ['```sh', '# blocked', example.block, '# allowed', example.allow, '```'].join('\n');
    return `## ${id}\n\n${blocks}\n\n${examples}\n\n> ${why} ${instead}\n`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(RULES_PAGE, rulesPage());
