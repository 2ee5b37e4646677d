// Each format that a user writes, with a sample and the product's own reader of it.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readInstallation } from '../../src/cli/fleet/installation.ts';
import { readManifest } from '../../src/cli/fleet/manifest-file.ts';
import { readDistribution } from '../../src/config/agent/distribution.ts';
import { loadAgentFile } from '../../src/config/agent/load.ts';
import { loadPlan } from '../../src/config/aw/load.ts';
import { plainValue, readJson5 } from '../../src/config/openclaw/json5.ts';
import { readOpenClawConfig } from '../../src/config/openclaw/load.ts';
import { readSource } from '../../src/config/source.ts';
import { type Diagnostic, hasErrors, Refusal } from '../../src/diagnostics/diagnostic.ts';
import { admitRequest } from '../../src/fleet/admission/offline/request.ts';
import { MOST_DEPTH } from '../../src/fleet/admission/vocabulary.ts';
import { planInstall } from '../../src/hosts/install/apply.ts';
import { jsonEdit, listItem } from '../../src/hosts/install/json-edit.ts';
import { parseSettings, readTextIfPresent } from '../../src/hosts/settings-file.ts';
import { BUILTIN_SCHEMAS } from '../../src/kernel/builtins/schemas.ts';
import { packageFile } from '../../src/process/installation.ts';
import { checkBuiltin } from '../../src/providers/config-checks.ts';
import { EnvFiles } from '../../src/providers/redact/env-files.ts';
import { TranscriptReader } from '../../src/transcripts/read.ts';
import { sceneOf } from '../support/scene.ts';
import { writeFiles } from '../support/scratch.ts';

export interface Format {
  /** In `samples/`. */
  readonly sample: string;
  /** Where in a project the reader expects it. By default, under the sample's name. */
  readonly place?: string;
  /** What the file means, without positions or digests. Throws a Refusal. */
  read(file: string): unknown;
}

function unlessRefused<Meaning>(diagnostics: readonly Diagnostic[], meaning: Meaning): Meaning {
  if (hasErrors(diagnostics)) throw new Refusal(...diagnostics);
  return meaning;
}

export const FORMATS: readonly Format[] = [
  {
    sample: 'aw.yaml',
    read(file) {
      const { plan, diagnostics } = loadPlan(readSource(file), { file, checkBuiltin });
      return unlessRefused(diagnostics, { ...plan, revision: undefined });
    },
  },
  {
    sample: 'agent.hcl',
    read(file) {
      const { agent, diagnostics } = loadAgentFile(readSource(file), {
        file,
        env: {},
        builtinSchemas: BUILTIN_SCHEMAS,
      });
      const sources = [...(agent?.providers ?? [])].map(([name, { source }]) => [name, source]);
      return unlessRefused(diagnostics, [sources, agent?.policies.map(({ action }) => action), agent?.settings]);
    },
  },
  {
    sample: 'agent.lock.hcl',
    place: '.agent/agent.lock.hcl',
    read: (file) =>
      readDistribution(join(file, '../../agent.hcl'), { env: { HOME: dirname(file) }, unset: 'error' }).locked,
  },
  {
    sample: 'openclaw.json',
    read(file) {
      const { values, diagnostics } = readOpenClawConfig(readSource(file), file, MOST_DEPTH);
      return unlessRefused(diagnostics, values);
    },
  },
  {
    sample: 'request.json',
    async read(file) {
      const request = plainValue(readJson5(readSource(file), file, MOST_DEPTH).root);
      return unlessRefused((await admitRequest(request)).diagnostics, request);
    },
  },
  { sample: 'fleet.yaml', read: readManifest },
  {
    sample: 'installation.yaml',
    read(file) {
      const { installation, own } = readInstallation(file);
      return { installation, own };
    },
  },
  {
    sample: 'transcript.jsonl',
    async read(file) {
      const reader = new TranscriptReader();
      const calls: unknown[] = [];
      for await (const { file: _file, line: _line, ...call } of reader.callsIn(file)) calls.push(call);
      return { calls, unreadable: reader.unreadableLines + reader.unreadableFiles.length };
    },
  },
  {
    sample: 'sample.env',
    place: '.env',
    read(file) {
      const scene = sceneOf({ directory: dirname(file), projectRoot: dirname(file) });
      return new Set(new EnvFiles(scene).readChanged(dirname(file)).map(({ name, value }) => `${name}=${value}`));
    },
  },
  {
    sample: 'settings.json',
    read(file) {
      planInstall([jsonEdit(file, [listItem(['hooks', 'UserPromptSubmit'], { hooks: [] })])])();
      return parseSettings(readTextIfPresent(file) ?? '', file);
    },
  },
];

export const sampleText = (name: string) => readFileSync(packageFile(`test/inputs/samples/${name}`), 'utf8');

/** What the reader makes of `content`, saved in `folder`: its meaning, or its diagnostics. */
export async function readAs(format: Format, folder: string, content: string | Uint8Array) {
  const name = format.place ?? format.sample;
  writeFiles(folder, { [name]: content });
  try {
    return { meaning: await format.read(join(folder, name)), faults: [] };
  } catch (failure) {
    if (failure instanceof Refusal) return { faults: failure.diagnostics };
    throw failure;
  }
}
