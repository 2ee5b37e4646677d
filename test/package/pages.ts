import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../../src/process/installation.ts';

export const pages = [
  packageFile('README.md'),
  ...readdirSync(packageFile('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => packageFile(`docs/${name}`)),
];

/** The fenced examples in this language. */
export function examplesOf(language: string, from: readonly string[] = pages): string[] {
  const fence = new RegExp(`^ *\`\`\`${language}\\n(.*?)^ *\`\`\``, 'gms');
  return from.flatMap((page) => [...readFileSync(page, 'utf8').matchAll(fence)].map(([, text = '']) => text));
}
