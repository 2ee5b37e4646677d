import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic } from './diagnostic.ts';
import { toJson } from './render.ts';

/** A SARIF 2.1.0 log, as code scanning services and editors read. It holds no source text. */
export function toSarif(diagnostics: readonly Diagnostic[], version: string): object {
  const rules = [...new Set(diagnostics.map(({ code }) => code))].map((id) => ({ id }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'reins', version, rules } },
        columnKind: 'utf16CodeUnits',
        results: diagnostics.map(toResult),
      },
    ],
  };
}

function toResult(diagnostic: Diagnostic) {
  const { code, severity, file, path, message } = toJson(diagnostic);
  const { start, end } = diagnostic.range ?? {};
  const region = start && {
    startLine: start.line,
    startColumn: start.column,
    endLine: end?.line,
    endColumn: end?.column,
  };
  return {
    ruleId: code,
    level: severity,
    // SARIF reads single braces as placeholders.
    message: { text: (path ? `${path}: ${message}` : message).replace(/[{}]/g, '$&$&') },
    locations: file ? [{ physicalLocation: { artifactLocation: { uri: toUri(file) }, region } }] : [],
  };
}

function toUri(file: string): string {
  return isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/');
}
