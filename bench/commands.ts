/** Everyday commands, and one in eight that the guard blocks. They are only ever data. */
const SHAPES: readonly ((n: number) => string)[] = [
  (n) => `npm ci && npm run build:${n} 2>&1 | tail -20`,
  (n) => `git add src/module${n}.ts && git commit -m "Fix case ${n}"`,
  (n) => `grep -rn "handler${n}" src --include='*.ts' | head -${n % 50}`,
  (n) => `rm -rf dist/chunk${n} && mkdir -p dist/chunk${n}`,
  (n) => `for f in a${n} b${n}; do wc -l "src/$f.ts"; done`,
  (n) => `cd packages/p${n} && timeout 300 npx vitest run --reporter=dot`,
  (n) => `python3 -c "import json; print(json.load(open('data${n}.json')))"`,
  (n) => `git reset --hard origin/feature/${n}`,
];

/** A different command for each number. */
export function commandNumber(n: number): string {
  return SHAPES[n % SHAPES.length]?.(n) ?? '';
}

export const isBlocked = (n: number) => n % SHAPES.length === SHAPES.length - 1;

export function preToolUse(cwd: string, n: number, session_id = 'benchmark'): string {
  return JSON.stringify({
    session_id,
    transcript_path: `${cwd}/transcript.jsonl`,
    cwd,
    permission_mode: 'default',
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: commandNumber(n), description: 'A step of the task' },
    tool_use_id: `toolu_${n}`,
  });
}

export function postToolUse(cwd: string, stdout: string, session?: string): string {
  const call = JSON.parse(preToolUse(cwd, 0, session));
  return JSON.stringify({ ...call, hook_event_name: 'PostToolUse', tool_response: { stdout, stderr: '' } });
}

export const numbered = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('');
