import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { AuditReader } from '../../audit/reader.ts';
import { auditRowJson } from '../../audit/record.ts';
import { asObject, asText, type JsonObject } from '../../engine/json.ts';
import { claude } from '../../hosts/claude/index.ts';
import { AUDIT_HEADING, formatAuditRow } from '../audit-view.ts';
import { type JsonOption, loadContext } from '../context.ts';
import { inScratch, type Scratch } from '../scratch.ts';
import { setUpDoor, standingDoor } from '../standing-hooks.ts';

interface Shown {
  readonly call: string;
  readonly verdict: 'allowed' | 'blocked' | 'redacted';
  readonly modelSees?: string;
  readonly ms: number;
}

/** Data only: they travel as JSON to the relay's stdin. */
const COMMANDS = [
  'npm test 2>&1 | tail -20',
  'rm -rf node_modules dist',
  'git commit -m "explain why git reset --hard loses work"',
  'git reset --hard origin/main',
  'base="$HOME"; cd "$base" && rm -rf Documents',
  `sudo bash -c 'cat ~/.aws/credentials'`,
];

export async function demo({ json }: JsonOption): Promise<number> {
  const { calls, rows, chain } = await inScratch('demo', perform);
  if (json) {
    console.log(JSON.stringify({ calls, audit: rows.map(auditRowJson), chain }));
    return 0;
  }
  console.log('These calls go through the real relay and daemon, under the default policy. None of them is run.\n');
  for (const { call, verdict, modelSees, ms } of calls) {
    console.log(`${verdict.padEnd(9)}${ms.toFixed(1).padStart(5)} ms  ${call}`);
    if (modelSees) console.log(`${' '.repeat(19)}the model is told: ${modelSees.split('\n')[0]}`);
  }
  console.log(`\nThe audit holds no command, path or result. Its hash chain is ${chain.ok ? 'whole' : 'broken'}.\n`);
  console.log([AUDIT_HEADING, ...rows.map(formatAuditRow)].join('\n'));
  console.log(
    '\nNext: `reins run claude` starts Claude Code under this policy, and `reins init` writes it out for you to change.',
  );
  if (process.env.npm_lifecycle_event === 'start') console.log('`npm install --global .` puts `reins` on your PATH.');
  return 0;
}

async function perform({ root, variables }: Scratch) {
  const project = join(root, 'shop');
  mkdirSync(project);
  process.chdir(project);
  Object.assign(process.env, variables);
  const context = await loadContext({
    whenUntrusted: 'keep_last',
    defaultFor: () => ({ host: claude, route: 'printed' }),
  });
  const { command } = await setUpDoor(standingDoor(claude, 'printed', context), context);
  const calls = tour(command, project);
  const reader = new AuditReader(context.place.stateDir);
  return { calls, rows: [...reader.rows({})], chain: reader.verify() };
}

function tour(relay: string, cwd: string): Shown[] {
  const send = (call: string, payload: JsonObject): Shown => {
    const input = JSON.stringify({ session_id: 'demo', cwd, ...payload });
    const startedAt = performance.now();
    const answer = execFileSync('/bin/sh', ['-c', relay], { input, encoding: 'utf8' });
    const ms = performance.now() - startedAt;
    const output = asObject(JSON.parse(answer).hookSpecificOutput);
    const [reason, result] = [
      asText(output.permissionDecisionReason),
      asText(asObject(output.updatedToolOutput).stdout),
    ];
    return { call, verdict: reason ? 'blocked' : result ? 'redacted' : 'allowed', modelSees: reason ?? result, ms };
  };
  const before = (tool_name: string, tool_input: JsonObject) => ({
    hook_event_name: 'PreToolUse',
    tool_name,
    tool_input,
  });

  send('', { hook_event_name: 'SessionStart', source: 'startup' });
  const calls = [
    ...COMMANDS.map((command) => send(command, before('Bash', { command }))),
    send('Read .env', before('Read', { file_path: '.env' })),
  ];
  const printed = send('node deploy.js --verbose, which prints a token', {
    ...before('Bash', { command: 'node deploy.js --verbose' }),
    hook_event_name: 'PostToolUse',
    tool_response: { stdout: `token = "ghp_${randomBytes(18).toString('hex')}"`, stderr: '', interrupted: false },
  });
  const content = printed.modelSees ?? '';
  return [
    ...calls,
    printed,
    send('Write deploy.toml, with that mask in it', before('Write', { file_path: 'deploy.toml', content })),
  ];
}
