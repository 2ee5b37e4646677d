import type { Setting } from '../setting.ts';
import { type Faults, invalid } from '../verdict.ts';
import { isReference } from './references.ts';
import { agentScopes } from './roster.ts';

const OPTIONAL_FILES: readonly unknown[] = ['SOUL.md', 'USER.md', 'HEARTBEAT.md', 'IDENTITY.md'];

/** What every Compute needs of the settings outside the model providers. */
export function* checkGeneralSettings(root: Setting): Faults {
  for (const list of root.select('plugins.allow', 'plugins.deny')) {
    if (!Array.isArray(list.value) || list.items().some(({ text }) => text === undefined)) {
      yield invalid(list, 'plugin_list', 'It must be a list of plugin IDs, each as text.');
    }
  }
  for (const password of root.select('gateway.auth.password')) {
    if (!isReference(password) && !password.waits) {
      yield invalid(password, 'inline_credential', 'It must be a SecretRef or ${NAME}, never the password itself.');
    }
  }
  for (const setting of root.walk()) {
    if (setting.key === '$include') {
      yield invalid(
        setting,
        'include',
        'A stored Configuration has no files beside it. Put the settings in its place.',
      );
    }
  }
  for (const scope of agentScopes(root)) yield* checkAgentScope(scope);
}

function* checkAgentScope(scope: Setting): Faults {
  const known = (dotted: string) => scope.select(dotted).filter(({ waits }) => !waits);
  for (const mode of known('sandbox.mode')) {
    if (mode.value !== 'off') yield invalid(mode, 'agent_sandbox', 'It must be off: the Compute confines the Agent.');
  }
  for (const skip of known('skipBootstrap')) {
    if (typeof skip.value !== 'boolean') yield invalid(skip, 'wrong_type', 'It must be true or false.');
  }
  for (const files of known('skipOptionalBootstrapFiles')) {
    if (!Array.isArray(files.value) || files.value.some((file) => !OPTIONAL_FILES.includes(file))) {
      yield invalid(files, 'bootstrap_files', `It must be a list drawn from ${OPTIONAL_FILES.join(', ')}.`);
    }
  }
}
