// For the tests, with no agent, of the hosts whose hooks are commands.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { relayCommands } from '../../src/daemon/relay-command.ts';
import type { JsonObject } from '../../src/engine/json.ts';
import type { Host, Launch, LaunchRequest } from '../../src/hosts/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { jsonLines } from '../support/workspace.ts';

interface Captured {
  readonly model_labelled: { readonly event: string | null; readonly selector?: string | null };
  readonly payload: JsonObject;
}

export const captured = ({ adapter }: Host) =>
  jsonLines<Captured>(readFileSync(new URL(`payloads/${adapter}.jsonl`, import.meta.url), 'utf8'));

/** The first captured payload of a hook whose text holds `word`, with these changes, decoded. */
export function messageOf(host: Host, hook: string, word = '', changes: JsonObject = {}) {
  const found = captured(host).find(
    ({ payload }) => payload.hook_event_name === hook && JSON.stringify(payload).includes(word),
  );
  if (!found) throw new Error(`No ${hook} payload holds ${word}.`);
  return host.decode({ ...found.payload, ...changes }, '/', 'launched');
}

/** Each captured payload gives its labelled event and selector, unless it is a false signal. */
export function expectLabels(host: Host, isFalseSignal: (payload: JsonObject) => boolean): void {
  for (const { model_labelled, payload } of captured(host)) {
    const { call } = host.decode(payload, '/', 'launched');
    const what = JSON.stringify(payload);
    expect(call?.event ?? null, what).toBe(isFalseSignal(payload) ? null : model_labelled.event);
    if ('selector' in model_labelled) expect(call?.tool?.portableName ?? null, what).toBe(model_labelled.selector);
  }
}

/** Works out a launch in `project`, beside `home`, in a scratch folder with these files. */
export async function launchOf(
  host: Host,
  request: Partial<LaunchRequest> = {},
  files: Record<string, string> = {},
): Promise<Launch> {
  const root = scratchFolder(files);
  const [directory, folder] = [join(root, 'project'), join(root, 'reins/doors/0123abcd')];
  return host.prepareLaunch({
    argv: [host.program],
    args: [],
    directory,
    projectRoot: directory,
    folder,
    relay: relayCommands(folder, {}),
    events: new Set(),
    interactive: false,
    ...request,
    env: { HOME: join(root, 'home'), PATH: root, ...request.env },
  });
}
