import { readFileSync } from 'node:fs';
import type { Call, Intent, Scene } from '../../src/engine/call.ts';
import type { ProviderConfig } from '../../src/engine/plan.ts';
import type { Effect } from '../../src/engine/provider.ts';
import { guard } from '../../src/providers/guard/index.ts';
import { sceneOf, shellCall } from '../support/scene.ts';

/** A launch in a project that does not exist, with the files that self-protection needs to know. */
export const DRY_SCENE = sceneOf({
  enforcement: {
    policy: ['/home/user/project/aw.yaml', '/home/user/.config/reins/aw.yaml'],
    state: ['/home/user/.local/state/reins'],
    hooks: ['/home/user/project/.claude/settings.json', '/home/user/.claude/settings.json'],
  },
});

export function callOf(given: string | Intent, cwd: string): Call {
  if (typeof given === 'string') return shellCall(given, cwd);
  return { ...shellCall('', cwd), tool: { nativeName: 'Tool', callId: null, input: {}, intent: given } };
}

/** A guard to ask. The commands that it is given are only ever data. */
export function guardOf(config: ProviderConfig = {}, scene: Scene = DRY_SCENE) {
  const bound = guard.bind(config, scene);
  const effects = (given: string | Intent): readonly Effect[] => bound.run('check', callOf(given, scene.directory));
  const rules = (given: string | Intent) => [
    ...new Set(effects(given).flatMap(({ type, reasonCode }) => (type === 'block' && reasonCode ? reasonCode : []))),
  ];
  return { effects, rules };
}

export interface Case {
  readonly given: string | Intent;
  readonly expected: string;
}

const caseFile = (name: string) => readFileSync(new URL(`cases/${name}`, import.meta.url), 'utf8');

/** Model-labelled cases in the form that `reins check` reads. */
export function jsonCases(name: string): Case[] {
  return caseFile(name)
    .trim()
    .split('\n')
    .map((line) => {
      const { tool, input, expect } = JSON.parse(line);
      const access = tool === 'file_read' ? 'read' : 'write';
      return { given: input.command ?? { files: [{ access, path: input.path }] }, expected: expect };
    });
}

/**
 * Model-labelled cases, one a line, under headings `[allow]`, `[block]` or the id of the rule that must block them.
 * `⏎` is a line break, and `@read PATH` or `@write PATH` a file tool's call.
 */
export function textCases(name: string): Case[] {
  let expected = '';
  return caseFile(name)
    .split('\n')
    .flatMap((line): Case[] => {
      const heading = /^\[([\w.-]+)\]$/.exec(line)?.[1];
      expected = heading ?? expected;
      if (heading || line === '') return [];
      const [, access, path = ''] = /^@(read|write) (.*)/.exec(line) ?? [];
      const given: Case['given'] = access
        ? { files: [{ access: access === 'read' ? 'read' : 'write', path }] }
        : line.replaceAll('⏎', '\n');
      return [{ given, expected }];
    });
}
