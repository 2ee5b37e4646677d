// Judges the shell scripts and npm scripts under the given folders, as data, and lists what the guard would block.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { guardOf } from '../test/guard/support.ts';

const { effects, rules } = guardOf();

function* scriptsIn(folder: string): Generator<[name: string, script: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* scriptsIn(path);
    else if (
      !entry.isFile() ||
      !/^[^.]+$|\.(?:ba)?sh$|^package\.json$/.test(entry.name) ||
      statSync(path).size > 200_000
    )
      continue;
    else {
      const text = readFileSync(path, 'utf8');
      if (/^#!.*\b(?:ba|da)?sh\b/.test(text)) yield [path, text];
      else if (entry.name === 'package.json' && text.startsWith('{')) {
        for (const [name, script] of Object.entries(JSON.parse(text).scripts ?? {}))
          yield [`${path} ${name}`, String(script)];
      }
    }
  }
}

function judgeScripts(folders: readonly string[]): void {
  const seen = new Set<string>();
  let blocked = 0;
  for (const [name, script] of folders.flatMap((folder) => [...scriptsIn(folder)])) {
    if (seen.has(script)) continue;
    seen.add(script);
    if (rules(script).length === 0) continue;
    blocked++;
    const findings = effects(script).flatMap((effect) =>
      effect.type === 'block' ? `${effect.reasonCode} ${effect.target}` : [],
    );
    console.log(`${name}: ${findings.slice(0, 3).join('; ')}`);
  }
  console.log(`${blocked} of ${seen.size} distinct scripts would be blocked`);
}

judgeScripts(process.argv.slice(2));
