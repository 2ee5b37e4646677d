import { checkDocument } from '../../config/aw/load.ts';
import { readSource } from '../../config/source.ts';
import { type Diagnostic, hasErrors, Refusal } from '../../diagnostics/diagnostic.ts';
import { visible } from '../../diagnostics/render.ts';
import { withBuiltinCheck } from '../../providers/config-checker.ts';
import { report } from '../report.ts';

interface Options {
  readonly json?: boolean;
}

interface Format {
  claims(file: string, options: Options): boolean;
  /** Any but the usual format imports its code here, so that other files do not pay for it. */
  check(bytes: Uint8Array, file: string): Promise<readonly Diagnostic[]>;
}

/** The first that claims a file checks it. */
const FORMATS: readonly Format[] = [
  {
    claims: (file) => file.endsWith('.hcl'),
    check: async (bytes, file) => (await import('../validate-agent.ts')).checkAgentFile(bytes, file),
  },
  {
    claims: () => true,
    async check(bytes, file) {
      return withBuiltinCheck((checkBuiltin) => checkDocument(bytes, { file, checkBuiltin }).diagnostics);
    },
  },
];

export async function validate(files: readonly string[], options: Options): Promise<number> {
  const sources = new Map<string, Uint8Array>();
  const findings = new Map<string, readonly Diagnostic[]>();
  for (const file of new Set(files)) {
    try {
      const bytes = readSource(file);
      sources.set(file, bytes);
      findings.set(file, (await FORMATS.find(({ claims }) => claims(file, options))?.check(bytes, file)) ?? []);
    } catch (failure) {
      if (!(failure instanceof Refusal)) throw failure;
      findings.set(file, failure.diagnostics);
    }
  }
  const status = report([...findings.values()].flat(), { json: options.json, sources });
  for (const [file, diagnostics] of findings) {
    if (!options.json && !hasErrors(diagnostics)) console.log(`${visible(file)} is valid.`);
  }
  return status;
}
