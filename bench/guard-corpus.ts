// Times the guard on the labelled cases, and on ever larger input. With folders as arguments, it instead judges the
// shell scripts and npm scripts in them, as data, and lists what it would block.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { guardOf, jsonCases, textCases } from '../test/guard/support.ts';

const { effects, rules } = guardOf();

function milliseconds(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const quantile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? 0;

const SHAPES: Record<string, (repeats: number) => string> = {
  commands: (n) => 'cd src && ls -l | grep a; cd ..\n'.repeat(n),
  arguments: (n) => `rm -rf ${'dist/a.js "$PWD/build" ../a/b/c '.repeat(n)}`,
  'here-document': (n) => `cat > a.txt <<EOF\n${'a line of text with $HOME in it\n'.repeat(n)}EOF`,
  python: (n) => `python3 - <<'EOF'\n${'x = os.path.join(a, "b") + c[1]\n'.repeat(n)}EOF`,
  sql: (n) => `psql <<'EOF'\n${"insert into a values (1, 'two');\n".repeat(n)}EOF`,
};

function timeDecisions(): void {
  const cases = [...jsonCases('policy.jsonl'), ...textCases('allow.txt'), ...textCases('block.txt')];
  const round = () => cases.map(({ given }) => milliseconds(() => effects(given)));
  const first = round();
  const times = Array.from({ length: 10 }, round).flat();
  const node = quantile(
    Array.from({ length: 11 }, () => milliseconds(() => spawnSync(process.execPath, ['-e', ''], { env: {} }))),
    0.5,
  );
  const median = quantile(times, 0.5);
  console.log(
    `decision: median ${median.toFixed(3)} ms, 1/${Math.round(node / median)} of node -e '' (${node.toFixed(1)} ms)`,
  );
  console.log(
    `first round: median ${quantile(first, 0.5).toFixed(3)} ms; later, 99th centile ${quantile(times, 0.99).toFixed(3)} ms`,
  );
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [small, large] = [3200, 32_000].map((repeats) => milliseconds(() => effects(shape(repeats))).toFixed(0));
    console.log(`${name}: 100 kB in ${small} ms, 1 MB in ${large} ms`);
  }
}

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

if (process.argv.length > 2) judgeScripts(process.argv.slice(2));
else timeDecisions();
