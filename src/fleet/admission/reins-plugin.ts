import type { Path } from '../../diagnostics/diagnostic.ts';
import type { JsonObject } from '../../engine/json.ts';
import { escapesIn, OTHER_RUNTIME } from '../../hosts/openclaw/config.ts';
import { Setting } from './setting.ts';
import { type Faults, invalid, type Verdict, verdictOf } from './verdict.ts';
import type { HarnessId } from './vocabulary.ts';

/** Refuses values that a launch of OpenClaw under a policy would. A real deployment asks after `admitDeployment`. */
export function admitReinsPlugin(values: JsonObject, harness: HarnessId): Verdict {
  return verdictOf(checkEscapes(values, harness));
}

function* checkEscapes(values: JsonObject, harness: HarnessId): Faults {
  for (const [path, consequence] of escapesIn(values)) {
    // A Codex Harness is under the policy through hooks of its own.
    if (harness === 'codex' && consequence === OTHER_RUNTIME && selectsCodex(settingAt(values, path))) continue;
    const message = `It ${consequence}, so the policy could not be enforced. Remove it.`;
    yield invalid(settingAt(values, path), 'hooks_would_be_off', message);
  }
}

const selectsCodex = ({ key, value }: Setting) => key === 'codex' || value === 'codex';

function settingAt(values: JsonObject, path: Path): Setting {
  return path.reduce((parent, part) => parent.child(part), new Setting(values));
}
