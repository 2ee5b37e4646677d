import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { transcriptFolder } from '../../src/kernel/session/transcript.ts';
import { writeFiles } from '../support/scratch.ts';
import { jsonLines, Workspace } from '../support/workspace.ts';
import { type Script, startChatModel } from './chat-model.ts';

export const KEY = 'k3y-0f-the-M0del-7f3a9c1e5b';
export const ALLOW_ALL = 'policy "all" {\n match = { kind = "resource" }\n action = "allow"\n}\n';
export const QUICK_RETRY = 'retry {\n base_delay_ms = 1\n backoff_factor = 2\n max_retries = 2\n}\n';
export const PUPPET = fileURLToPath(new URL('puppet.mjs', import.meta.url));

export interface Parts {
  /** From a local name to a built-in's name, or to the path of a program. `llm`, `shell` and `files` are always there. */
  readonly providers?: Record<string, string>;
  /** More of the `llm` block. */
  readonly llm?: string;
  readonly tools?: readonly string[];
  /** More of the default profile, and of its `model` block. */
  readonly profile?: string;
  readonly model?: string;
  /** More blocks. MODEL_URL stands for the model's address. */
  readonly rest?: string;
  readonly files?: Record<string, string>;
}

export const block = (header: string, fields: Record<string, unknown>) =>
  `${header} {\n${Object.entries(fields)
    .map(([name, value]) => `  ${name} = ${JSON.stringify(value)}\n`)
    .join('')}}\n`;

export const hook = (point: string, provider: string, mode: string) => block(`hook "${point}"`, { provider, mode });

/** A project with a trusted agent.hcl, and a model for it. */
export async function agentWith(script: Script, parts: Parts = {}) {
  const model = await startChatModel(script);
  const providers = Object.entries({
    llm: 'openai-compatible',
    shell: 'shell',
    files: 'filesystem',
    ...parts.providers,
  });
  const entries = providers.map(([name, what]) =>
    what.startsWith('/')
      ? `${name} = { source = "github.com/example/${name}", version = "1.0.0" }`
      : `${name} = { source = "builtin/${what}" }`,
  );
  const space = new Workspace({
    ...parts.files,
    'agent.hcl': `required_providers {
${entries.join('\n')}
}
provider "llm" {
  base_url = "${model.url}/v1"
  api_key  = env("LLM_KEY")
  ${parts.llm ?? ''}
}
agent_profile "default" {
  model {
    ${block('primary', { provider: 'llm', id: 'first' })}
    ${parts.model ?? ''}
  }
  tools = ${JSON.stringify(parts.tools ?? ['shell.*', 'files.*'])}
  ${parts.profile ?? ''}
}
${parts.rest?.replaceAll('MODEL_URL', model.url) ?? ''}
`,
  });
  const programs = Object.fromEntries(providers.filter(([, what]) => what.startsWith('/')));
  writeFiles(space.home, { '.config/agent/config.hcl': block('dev_overrides', programs) });
  space.env.LLM_KEY = KEY;
  expect(await space.reins(['trust'])).toMatchObject({ status: 0 });

  return {
    space,
    requests: model.requests,
    ask: (prompt = 'Go.', ...args: string[]) => space.reins(['agent', '-p', prompt, ...args]),
    /** The tool results in the model's last request. */
    results: () => model.requests.at(-1)?.results ?? [],
  };
}

export function transcriptFiles(space: Workspace): string[] {
  const folder = transcriptFolder(space.project, space.env);
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(folder, name));
}

export const entriesOf = (space: Workspace) =>
  jsonLines<Record<string, unknown>>(readFileSync(transcriptFiles(space)[0] ?? '', 'utf8'));

/** The files of the workspace, its HOME included, that hold this text. */
export function filesHolding(space: Workspace, text: string): string[] {
  return readdirSync(space.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => readFileSync(file).includes(text));
}

export interface Heard {
  readonly by: string;
  readonly point?: string;
  readonly topic?: string;
  readonly method?: string;
  readonly params?: Record<string, unknown>;
  readonly payload?: Record<string, unknown>;
}

/** What the puppets have noted. */
export const heardIn = (space: Workspace) => jsonLines<Heard>(space.read('../heard.jsonl'));

/** The block of a puppet that is a frontend, and gives these replies in turn. */
export const person = (...replies: object[]) =>
  block('provider "person"', { replies: replies.map((reply) => JSON.stringify(reply)) }).replace(
    /}\n$/,
    'environment {\n CATEGORY = "frontend"\n}\n}\n',
  );
