import { readSource } from '../../config/source.ts';
import { type Diagnostic, hasErrors, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import type { ComputeName } from '../../fleet/admission/vocabulary.ts';
import { report } from '../report.ts';
import { reportSarif } from '../sarif-report.ts';

interface Options {
  readonly json?: boolean;
  readonly sarif?: boolean;
  readonly compute?: ComputeName;
}

interface Format {
  claims(file: string, options: Options): boolean;
  /** Imports its own code, so that other formats do not pay for it. Throws no Refusal. */
  check(bytes: Uint8Array, file: string, options: Options): Promise<readonly Diagnostic[]>;
}

/** The first that claims a file checks it. */
const FORMATS: readonly Format[] = [
  {
    claims: (file, { compute }) => compute !== undefined || /(^|\/)openclaw\.json5?$/i.test(file),
    check: async (bytes, file, { compute }) =>
      (await import('../../fleet/admission/offline/openclaw-file.ts')).checkOpenClawFile(bytes, file, compute),
  },
  {
    claims: (file) => /\.hcl$/i.test(file),
    check: async (bytes, file) => (await import('../validate-agent.ts')).checkAgentFile(bytes, file),
  },
  {
    claims: () => true,
    check: async (bytes, file) => (await import('../validate-policy.ts')).checkPolicyFile(bytes, file),
  },
];

export async function checkFile(bytes: Uint8Array, file: string, options: Options): Promise<readonly Diagnostic[]> {
  return (await FORMATS.find(({ claims }) => claims(file, options))?.check(bytes, file, options)) ?? [];
}

export async function validate(files: readonly string[], options: Options): Promise<number> {
  const sources = new Map<string, Uint8Array>();
  const findings = new Map<string, readonly Diagnostic[]>();
  for (const file of new Set(files)) {
    try {
      const bytes = readSource(file);
      sources.set(file, bytes);
      findings.set(file, await checkFile(bytes, file, options));
    } catch (failure) {
      if (!(failure instanceof Refusal)) throw failure;
      findings.set(file, failure.diagnostics);
    }
  }
  if (options.sarif) return reportSarif([...findings.values()].flat());
  const status = report([...findings.values()].flat(), { json: options.json, sources });
  for (const [file, diagnostics] of findings) {
    if (!options.json && !hasErrors(diagnostics)) console.log(`${visible(file)} is valid.`);
  }
  return status;
}
