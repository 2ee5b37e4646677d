// Loaded into a launched Gemini CLI or Qwen Code before its own code. Both go on without hooks that do not load. Every
// tool call comes in a model's reply, and both run a hook before they ask a model. So this ends the agent if a reply
// arrives in a process that has run no hook of this launch. It uses Node's diagnostics channels, and nothing of the host's.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { existsSync, fstatSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { MARKS, stopPreloading } from '../preload.ts';

/** The APIs of Google, OpenAI and Anthropic. An MCP server may also have `/messages`, but with a session in the query. */
const MODEL_PATH = /(:(stream)?generateContent|\/chat\/completions|\/responses)(\?|$)|\/v1\/messages(\?beta=true)?$/i;
const REPLY_CHANNELS = ['undici:request:headers', 'http.client.response.finish'];

/** A request in the background may overtake the first hook. */
const HOOK_UNDER_WAY_MS = 25_000;
const OUTPUT_VARIABLE = 'REINS_AGENT_OUTPUT';

const folder = fileURLToPath(new URL('.', import.meta.url));
const { exit } = process;

/** Both hosts start themselves again, on the same output. A server or a tool that they start has an output of its own. */
function isAgent(): boolean {
  const { dev, ino } = fstatSync(1);
  process.env[OUTPUT_VARIABLE] ??= `${dev}:${ino}`;
  return process.env[OUTPUT_VARIABLE] === `${dev}:${ino}`;
}

function leaveEnvironment(): void {
  stopPreloading();
  delete process.env[OUTPUT_VARIABLE];
}

/** It blocks the thread, so that nothing of the reply is read meanwhile. */
function awaitProof(): boolean {
  const giveUpAt = Date.now() + HOOK_UNDER_WAY_MS;
  while (!existsSync(join(folder, MARKS.live))) {
    if (Date.now() > giveUpAt) return false;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
  return true;
}

function arm(): void {
  let state: 'unheard' | 'hook_started' | 'proven' = 'unheard';
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      if (state !== 'unheard' || !child.spawnargs.some((word) => word.includes(`${basename(folder)}/relay`))) return;
      state = 'hook_started';
      leaveEnvironment();
    });
  });
  const onReply = (message: unknown) => {
    const { method, path } = (message as { request: { method: string; path: string } }).request;
    if (state === 'proven' || method !== 'POST' || !MODEL_PATH.test(path)) return;
    if (state === 'hook_started' && awaitProof()) {
      state = 'proven';
      return;
    }
    try {
      writeFileSync(join(folder, MARKS.tripped), '');
    } finally {
      exit(1);
    }
  };
  for (const channel of REPLY_CHANNELS) subscribe(channel, onReply);
  writeFileSync(join(folder, MARKS.armed), '');
}

if (isMainThread) isAgent() ? arm() : leaveEnvironment();
