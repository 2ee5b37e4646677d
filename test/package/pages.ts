import { readdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { packageFile } from '../../src/process/installation.ts';

export const pages = [
  packageFile('README.md'),
  ...readdirSync(packageFile('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => packageFile(`docs/${name}`)),
];

export interface Example {
  /** Its page and line. */
  readonly place: string;
  readonly language: string;
  readonly text: string;
}

const FENCE = /^( *)```(\w*)\n(.*?)^ *```/gms;

/** Every fenced block of the manual. */
export const examples: readonly Example[] = pages.flatMap((page) => {
  const markdown = readFileSync(page, 'utf8');
  return [...markdown.matchAll(FENCE)].map(({ 1: indent, 2: language = '', 3: text = '', index }) => ({
    place: `${relative(packageFile('.'), page)}:${markdown.slice(0, index).split('\n').length}`,
    language,
    text: text.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
});

/** What stands in backticks in the manual's sentences and tables. */
export const spans: readonly string[] = pages.flatMap((page) =>
  [
    ...readFileSync(page, 'utf8')
      .replace(FENCE, '')
      .matchAll(/`([^`]+)`/g),
  ].map(([, span = '']) => span.replace(/\s+/g, ' ').replaceAll('\\|', '|')),
);

/** The first example that matches. */
export function exampleWith(pattern: RegExp): string {
  const found = examples.find(({ text }) => pattern.test(text));
  if (!found) throw new Error(`The manual has no example that matches ${pattern}.`);
  return found.text;
}
